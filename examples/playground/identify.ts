// Works out which kind of ID a text is, and has the library read it as that.
import {
  type ErrorCode,
  type Facts,
  Layout,
  PublicId,
  parseUuid,
  Stamp,
  TickmintError,
} from "tickmint/wasm";

export type Reading =
  /** `prefix` is that of the public ID or TypeID in which the value came, if it did. */
  | { kind: "number"; id: bigint; prefix?: string }
  | { kind: "uuid"; uuid: string; isUlid: boolean; prefix?: string }
  | { kind: "scrambled"; prefix: string }
  | { kind: "stamp"; stamp: Stamp }
  | { kind: "fault"; form: Form; error: Facts & { code: ErrorCode } };

export type Form = "decimal" | "uuid" | "public" | "typeId" | "stamp";

/** A public ID has 16 characters after its prefix, and a TypeID has 26. */
const LONGEST_PUBLIC = 21;
/** No ID that the library reads comes in a longer text. */
const LONGEST_TEXT = 256;
/** It holds any number of 64 bits. */
const WIDEST = new Layout("time:42 sequence:22");

function attempt(form: Form, read: () => Reading): Reading {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof TickmintError)) throw error;
    return { kind: "fault", form, error };
  }
}

function readPublic(text: string, prefix: string): Reading {
  const reading = attempt("public", () => {
    return { kind: "number", id: new PublicId(prefix).decode(text), prefix };
  });
  if (reading.kind !== "fault") return reading;
  if (reading.error.code === "bad_field") return { kind: "scrambled", prefix };
  if ((reading.error.foundLength ?? 0) <= LONGEST_PUBLIC) return reading;
  return attempt("typeId", () => {
    return { kind: "uuid", uuid: new PublicId(prefix).decodeUuid(text), isUlid: false, prefix };
  });
}

function readUuid(text: string, plain: string): Reading {
  return attempt("uuid", () => {
    const uuid = parseUuid(text);
    const isUlid = !plain.replace(/\W/g, "").includes(uuid.replaceAll("-", ""));
    return { kind: "uuid", uuid, isUlid };
  });
}

/** Whether a text that is no ID has the usual shape of an order number, whatever its template. */
export function resemblesOrder(text: string): boolean {
  const plain = text.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const isDated = /^[a-z_]*20\d\d[-./]?[01]\d[\d./_-]{4,}$/.test(plain);
  const isLettered = /^[a-z][a-z./-]*\d[\d./-]{5,}$/.test(plain);
  const startsAsUuid = /^[\da-f]{8}(-|$)/.test(plain);
  return isDated || (isLettered && !startsAsUuid);
}

export function identify(text: string): Reading {
  const number = attempt("decimal", () => ({ kind: "number", id: WIDEST.decode(text).id }));
  if (number.kind !== "fault" || text.length > LONGEST_TEXT) return number;
  const plain = text.normalize("NFKC").toLowerCase();
  if (/^[\d\s]*$/.test(plain)) return number;

  if (/\d{4}-\d\d-\d\d[t ]\d\d:/.test(plain))
    return attempt("stamp", () => ({ kind: "stamp", stamp: new Stamp(text) }));
  const prefix = /([a-z]+(?:_[a-z]+)*)_[^_]*$/.exec(plain)?.[1];
  if (prefix) return readPublic(text, prefix);
  const uuid = readUuid(text, plain);
  if (uuid.kind !== "fault" || /[\da-f]{8}-/.test(plain)) return uuid;
  // People also type a public ID with a hyphen after its prefix.
  const typedPrefix = /(?<![\w-])([a-z]+)-/.exec(plain)?.[1];
  if (typedPrefix) return readPublic(text, typedPrefix);
  return /^\d{0,7}[a-f][\da-f]*$|[\da-z]{24}/.test(plain) ? uuid : number;
}
