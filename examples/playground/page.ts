// Writing to the page. Text only ever becomes text nodes.
import { TickmintError } from "tickmint/wasm";
import { explain } from "./words.js";

export function byId<T extends HTMLElement = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** The class that colours the field at `index`. */
export function colour(index: number): string {
  return `c${index % 5}`;
}

export type Part = [name: string, value: string, className?: string];

export function showParts(id: string, parts: Part[]): void {
  const item = ([name, value, className = ""]: Part) =>
    make("div", className, make("dt", "", name), make("dd", "", value));
  byId(id).replaceChildren(...parts.map(item));
}

/** A screen reader speaks each change, so one that changes nothing is left out. */
export function showVerdict(id: string, tone: string, text: string, detail = ""): void {
  const verdict = byId(id);
  verdict.className = `verdict ${tone}`;
  if (verdict.textContent === text + detail) return;
  const note = Object.assign(make("small", "", detail), { lang: "en" });
  verdict.replaceChildren(text, ...(detail ? [note] : []));
}

/** Shows a failure of Tickmint's, and passes on any other. */
export function showError(id: string, error: unknown): TickmintError {
  if (!(error instanceof TickmintError)) throw error;
  showVerdict(id, error.code === "empty" ? "" : "bad", ...explain(error));
  return error;
}
