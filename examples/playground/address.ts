// Keeps the language and the named controls in the address.
//
// They go after the `#`, which a browser sends to no server.

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** Any longer text is refused just as its beginning is. */
const LONGEST_VALUE = 600;
/** Safari throws if the address is replaced too often, as it would be under a held key. */
const SETTLE_MS = 150;

const controls = [...document.querySelectorAll<Control>("[name]:is(input, select, textarea)")];
let timer: number | undefined;

function initial(control: Control): string {
  if (!(control instanceof HTMLSelectElement)) return control.defaultValue;
  return ([...control.options].find((each) => each.defaultSelected) ?? control.options[0]).value;
}

/** Sets every control from the address, and returns the language that it names, if any. */
export function readAddress(): string | null {
  clearTimeout(timer);
  const given = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    const value = given.get(control.name)?.slice(0, LONGEST_VALUE) ?? initial(control);
    control.value = value;
    const isChoice = control.matches("select, [type=range]");
    if (isChoice && control.value !== value) control.value = initial(control);
  }
  return given.get("lang");
}

export function writeAddress(): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const kept = new URLSearchParams({ lang: document.documentElement.lang });
    for (const control of controls.filter((each) => each.value !== initial(each)))
      kept.set(control.name, control.value.slice(0, LONGEST_VALUE));
    history.replaceState(null, "", `#${kept}`);
  }, SETTLE_MS);
}
