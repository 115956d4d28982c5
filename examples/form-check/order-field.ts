// Checks an order number in a form's input as it is typed.
import type { OrderFormat, OrderNumber } from "tickmint/validate";
import { ENGLISH, type Messages } from "./messages.js";

export type Verdict =
  | { state: "valid"; message: string; order: OrderNumber }
  /** `position` is that of the faulty character, in code points, if one can be blamed. */
  | { state: "invalid"; message: string; position?: number }
  /** `typing` is a number that is right so far, and still too short. */
  | { state: "empty" | "typing"; message: string };

export interface OrderFieldOptions {
  format: OrderFormat;
  /** The default is `ENGLISH`. */
  messages?: Messages;
  /** Called after each check. */
  onVerdict?: (verdict: Verdict) => void;
}

/** Whether a number can be typed with digits alone. Its punctuation may always be left out. */
function isNumeric({ template }: OrderFormat): boolean {
  return !/[a-z]/i.test(template.replace(/\{.*?\}/g, ""));
}

function judge(text: string, format: OrderFormat, say: Messages, isTyping: boolean): Verdict {
  const result = format.check(text);
  if (result.ok) return { state: "valid", message: say.valid, order: result };
  const { position, expectedLength = 0, foundLength = 0, maxLength } = result;
  const invalid = (message: string): Verdict => ({ state: "invalid", message, position });
  const [digitsOnly, at] = [isNumeric(format), position ?? 0];
  switch (result.code) {
    case "empty":
      return text.trim() && !isTyping ? invalid(say.noNumber) : { state: "empty", message: "" };
    case "bad_length":
      if (maxLength) return invalid(say.tooLong(maxLength));
      if (!expectedLength) return invalid(say.several);
      if (isTyping && foundLength < expectedLength)
        return { state: "typing", message: say.progress(foundLength, expectedLength, digitsOnly) };
      return invalid(say.length(foundLength, expectedLength, digitsOnly));
    case "bad_character":
      return invalid(say.character(at + 1, [...text][at], digitsOnly));
    case "bad_date":
      return invalid(say.date(at + 1));
    case "bad_field":
      return invalid(say.zeroSerial(at + 1));
    case "bad_check_digit":
      return invalid(say.checkDigit);
    case "spreadsheet_damage":
      return invalid(say.rounded);
    default:
      return invalid(result.message);
  }
}

/**
 * Writes a verdict on `input` to `output`, and keeps the form from being sent with a faulty number.
 *
 * A short number counts as a fault only once the visitor leaves the input or sends the form.
 * `output` gets the verdict's state as `data-state`, for your styles.
 */
export class OrderField {
  readonly #input: HTMLInputElement;
  readonly #output: HTMLElement;
  #options: OrderFieldOptions;

  constructor(input: HTMLInputElement, output: HTMLElement, options: OrderFieldOptions) {
    [this.#input, this.#output, this.#options] = [input, output, options];
    output.setAttribute("role", "status");
    input.addEventListener("input", (event) => {
      // An input method shows letters while the visitor is still choosing characters.
      if (!(event as InputEvent).isComposing) this.update();
    });
    for (const name of ["compositionend", "blur"])
      input.addEventListener(name, () => this.update());
    input.addEventListener("invalid", () => this.#check(false));
    // The event comes before the inputs are reset.
    input.form?.addEventListener("reset", () => setTimeout(() => this.update()));
    // Going back to a page refills its inputs with no event of theirs.
    addEventListener("pageshow", () => this.update());
    this.update();
  }

  /** Checks again, with any changed options. Call it after a script has set the input's value. */
  update(changes: Partial<OrderFieldOptions> = {}): void {
    this.#options = { ...this.#options, ...changes };
    this.#check(this.#input.matches(":focus"));
  }

  #check(isTyping: boolean): void {
    const [input, output] = [this.#input, this.#output];
    const { format, messages = ENGLISH, onVerdict } = this.#options;
    const verdict = judge(input.value, format, messages, isTyping);
    const final = isTyping ? judge(input.value, format, messages, false) : verdict;
    input.setCustomValidity(final.state === "invalid" ? final.message : "");
    input.setAttribute("aria-invalid", String(verdict.state === "invalid"));
    input.inputMode = isNumeric(format) ? "numeric" : "text";
    output.dataset.state = verdict.state;
    // A screen reader speaks each change, so one that changes nothing is left out.
    if (output.textContent !== verdict.message) output.textContent = verdict.message;
    onVerdict?.(verdict);
  }
}
