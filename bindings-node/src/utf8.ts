// The build gives these to wasm-bindgen's glue, since Jest's jsdom has no globals of these names.

class PlainEncoder {
  encode(text: string): Uint8Array {
    const bytes = unescape(encodeURIComponent(text.replace(/\p{Cs}/gu, "\ufffd")));
    return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
  }
}

class PlainDecoder {
  decode(bytes: Iterable<number> = []): string {
    return decodeURIComponent(escape(Array.from(bytes, (b) => String.fromCharCode(b)).join("")));
  }
}

export const TextEncoder: typeof PlainEncoder = globalThis.TextEncoder ?? PlainEncoder;
export const TextDecoder: new () => object = globalThis.TextDecoder ?? PlainDecoder;

/** @internal */
export const utf8 = (text: string): Uint8Array => new TextEncoder().encode(text);
