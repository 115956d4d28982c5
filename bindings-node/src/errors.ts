import type { ErrorCode, Facts } from "./declared/reports.js";

const BRAND = Symbol.for("tickmint.error");

const ErrorWithFacts: new (message: string, options: { cause?: unknown }) => Error & Facts = Error;

/** Any failure of Tickmint's. It has the figures of its message as properties. */
export class TickmintError extends ErrorWithFacts {
  override readonly name = "TickmintError";
  readonly code: ErrorCode;
  /** Whether the same call may succeed later with nothing changed. */
  readonly retryable: boolean;

  constructor(
    code: ErrorCode,
    message: string,
    details: Facts & { retryable?: boolean; cause?: unknown } = {},
  ) {
    super(message, details);
    this.code = code;
    Object.assign(this, details);
    this.retryable = details.retryable ?? false;
  }

  /** Each entry has its own copy of this class, and `instanceof` works across them. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return typeof value === "object" && value !== null && BRAND in value;
  }
}
Object.defineProperty(TickmintError.prototype, BRAND, { value: true });

/** What both engines throw. `ticket` says which of the generator's causes it has. */
type Fault = Facts & { code: ErrorCode; message: string; retryable: boolean; ticket?: number };

/** @internal The error for what a call into Rust threw. Anything but a fault is a panic or a trap. */
export function lift(thrown: unknown, causes: unknown[] = []): TickmintError {
  if (thrown instanceof TickmintError) return thrown;
  const { code, message, ticket, ...details } = thrown as Fault;
  if (details.retryable === undefined) {
    const text = `Tickmint itself has failed (${message}); please report it`;
    return new TickmintError("internal", text, { cause: thrown });
  }
  const cause = ticket === undefined ? {} : { cause: causes[ticket] };
  return new TickmintError(code, message, { ...details, ...cause });
}

/** @internal Calls into Rust. */
export function rust<T>(call: () => T): T {
  try {
    return call();
  } catch (thrown) {
    throw lift(thrown);
  }
}

/** Why a text was refused. */
export type Refusal = { ok: false; code: ErrorCode; message: string } & Facts;

/** @internal The result of `read`, or why it has failed. */
export function checked<T>(read: () => T): ({ ok: true } & T) | Refusal {
  try {
    return { ok: true, ...read() };
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    const { name, retryable, ...facts } = error;
    return { ok: false, ...facts, message: error.message };
  }
}
