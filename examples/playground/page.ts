// Writing to the page. Text only ever becomes text nodes.

/** No value is longer, and a page of pasted text need not be shown again. */
const LONGEST_ECHO = 256;

export function byId<T extends HTMLElement = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Leaves text that has not changed alone, so that it stays selected and is not spoken again. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function clear(...ids: string[]): void {
  for (const id of ids) byId(id).replaceChildren();
}

/** The class that colours the field at `index`. */
export function colour(index: number): string {
  return `c${index % 5}`;
}

export type Part = [name: string, value: string, className?: string];

export function showParts(id: string, parts: Part[]): void {
  const list = byId(id);
  if (list.children.length !== parts.length)
    list.replaceChildren(...parts.map(() => make("div", "", make("dt", ""), make("dd", ""))));
  parts.forEach(([name, value, className = ""], index) => {
    const item = list.children[index];
    item.className = className;
    setText(item.children[0], name);
    setText(item.children[1], value);
  });
}

export type State = "valid" | "doubtful" | "invalid" | "typing" | "empty";

export function showVerdict(id: string, state: State, text: string): void {
  byId(id).dataset.state = state;
  setText(byId(id), text);
}

/** Shows `text` again with its faulty part marked. Positions count code points. */
export function markFault(id: string, text: string, position: number, length = 1): void {
  const characters = [...text.slice(0, LONGEST_ECHO * 2)];
  const cut = (start: number, end?: number): string => characters.slice(start, end).join("");
  const end = position + length;
  byId(id).replaceChildren(cut(0, position), make("mark", "", cut(position, end)), cut(end));
}

/** Sets a control as if the visitor had, so that its results and the address follow. */
export function enter(control: HTMLElement & { value: string }, value: string): void {
  control.value = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Shows a button for each choice. One that is there already is kept, and so keeps the focus. */
export function showChips(id: string, chips: [label: string, value: string][]): void {
  const row = byId(id);
  while (row.children.length > chips.length) row.lastChild?.remove();
  chips.forEach(([label, value], index) => {
    const chip = row.children[index] ?? row.appendChild(make("button", ""));
    Object.assign(chip, { type: "button", value });
    setText(chip, label);
  });
}

/** Has the chips in a row enter their values into `control`. */
export function connectChips(id: string, control: HTMLElement & { value: string }): void {
  byId(id).addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) enter(control, target.value);
  });
}
