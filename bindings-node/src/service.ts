// The service as a store, through `fetch`. `docs/service-store.md` has the URL and the protocol.
import type { Request } from "./engine.js";
import { TickmintError } from "./errors.js";
import { monoMs } from "./time.js";

const PROTOCOL = 1;
/** The share of a request's time that its attempts get, so that their failure arrives in time. */
const SHARE = 0.9;

interface Refusal {
  code: string;
  message: string;
  retryable: boolean;
}

/** What came of one request. */
export type Outcome =
  { mark: bigint } | { marks: BigUint64Array; unixMs: number; cap: bigint } | Refusal;

/** An endpoint's failure, which is `lasting` if trying again cannot help. */
type Failure = { message: string; lasting?: boolean };

/** It never quotes the URL, which may hold a token. */
function refuse(reason: string): never {
  throw new TickmintError("invalid_config", `the service's URL ${reason}`, { field: "store" });
}

function readToken(login: string): string {
  const [, user, password] = /^([^:]*):?(.*)$/s.exec(login) as string[];
  const token = (password || user).replace(/%([\da-f]{2})/gi, (_, hex) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return /^[!-~]*$/.test(token) ? token : refuse("has a token that is not visible ASCII");
}

function toOperation({ look, key, floor, count, limit }: Request): object {
  if (look) return { look };
  return { reserve: { key, floor: `${floor}`, count: `${count}`, limit: `${limit}` } };
}

/** Strict, since `BigInt` reads an empty text as 0, and a mark of 0 would grant values again. */
function toMark(text: unknown): bigint {
  if (typeof text === "string" && /^\d{1,19}$/.test(text)) return BigInt(text);
  throw new TypeError();
}

/** Throws if the result is not of the shape that the request calls for. */
function toOutcome({ look }: Request, result: Record<string, unknown>): Outcome {
  const { error, mark, marks, unix_ms: unixMs, cap } = result;
  if (error) {
    const { code, message, retryable } = error as Refusal;
    return { code: `${code}`, message: `${message}`, retryable: retryable === true };
  }
  if (!look) return { mark: toMark(mark) };
  if (!Array.isArray(marks) || marks.length !== look.length || typeof unixMs !== "number")
    throw new TypeError();
  return { marks: BigUint64Array.from(marks, toMark), unixMs, cap: toMark(cap) };
}

export class Service {
  readonly #origins: string[];
  readonly #path: string;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  /** The index of the endpoint that answered last. */
  #latest = 0;

  constructor(url: string) {
    const [, scheme, login, hosts, prefix, query] =
      /^(https?):\/\/(?:([^/?]*)@)?([^/?]*)([^?]*)(.*)$/is.exec(url.trim()) ??
      refuse("must start with http:// or https://");
    if (query) refuse("takes no parameters here, since fetch has no settings for TLS");
    if (/[@=;&#\\\s]/.test(hosts + prefix))
      refuse("has a character that no host or path has; in a token, write / as %2F and ? as %3F");
    this.#origins = hosts.split(",").map((host) => {
      try {
        return new URL(`${scheme}://${host}`).origin;
      } catch {
        return refuse("has an empty or bad host or port");
      }
    });
    this.#path = `${prefix.replace(/\/+$/, "")}/v1/store`;
    const token = readToken(login ?? "");
    if (token) this.#headers.authorization = `Bearer ${token}`;
  }

  /** Sends the requests together, to each endpoint in turn until one answers. It never rejects. */
  async send(requests: Request[]): Promise<Outcome[]> {
    const endMs = monoMs() + SHARE * Math.min(...requests.map(({ timeoutMs }) => timeoutMs));
    const [first, { length }] = [this.#latest, this.#origins];
    const failures: Failure[] = [];
    for (let tried = 0; tried < length; tried++) {
      const index = (first + tried) % length;
      const origin = this.#origins[index];
      const ms = Math.max(1, Math.floor((endMs - monoMs()) / (length - tried)));
      const answer = await this.#post(origin, requests, ms);
      if (Array.isArray(answer)) {
        this.#latest = index;
        return answer;
      }
      failures.push({ ...answer, message: `${origin} failed: ${answer.message}` });
    }
    const message = failures.map((failure) => failure.message).join("; ");
    const retryable = !failures.every((failure) => failure.lasting);
    return requests.map(() => ({ code: "store_unavailable", message, retryable }));
  }

  async #post(origin: string, requests: Request[], ms: number): Promise<Outcome[] | Failure> {
    let status: number;
    let text: string;
    try {
      const operations = requests.map(toOperation);
      const response = await fetch(origin + this.#path, {
        method: "POST",
        headers: this.#headers,
        body: JSON.stringify({ version: PROTOCOL, timeout_ms: ms, operations }),
        redirect: "manual",
        signal: AbortSignal.timeout(ms),
      });
      // A browser hides the status of a redirect.
      [status, text] = [response.status || 300, await response.text()];
    } catch (thrown) {
      const { message } = ((thrown as Error).cause ?? thrown) as Error;
      const hint = "document" in globalThis ? " (is this page among the service's --origins?)" : "";
      return { message: message + hint };
    }
    const lasting = status >= 300 && status < 500 && status !== 408 && status !== 429;
    try {
      const { results, error } = JSON.parse(text);
      if (status !== 200) return { message: `status ${status}: ${error.message}`, lasting };
      if (results.length === requests.length)
        return requests.map((request, at) => toOutcome(request, results[at]));
    } catch {
      // Something else than the service has answered.
    }
    return { message: `status ${status}, and not the answer of a Tickmint service`, lasting };
  }
}
