// As in thread/guest.ts, this source text runs inside the sandbox, so it cannot use imports or outer variables.
import type { Tools } from "./tools.ts";

/** `TextEncoder`, `TextDecoder` and the rest of `crypto`. Bytes reach the host, and come back, as Base64. */
export function bytesPart({ lookUp, random }: Tools) {
  const MAX_RANDOM_BYTES = 65_536;

  function bytesOf(data: unknown): Uint8Array {
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    if (data instanceof ArrayBuffer) return new Uint8Array(data);
    throw new TypeError(
      "The data must be bytes. Make them with new TextEncoder().encode(text) or Uint8Array.fromBase64(text).",
    );
  }

  function refuse(message: string): never {
    throw new TypeError(message);
  }

  // JSON would turn a digest into {}.
  Object.defineProperty(ArrayBuffer.prototype, "toJSON", {
    value: () => refuse("An ArrayBuffer is not JSON. Use new Uint8Array(buffer).toHex() or .toBase64()."),
  });

  class TextEncoder {
    encoding = "utf-8";
    constructor(label: unknown = "utf-8") {
      if (!/^utf-?8$/i.test(`${label}`)) refuse(`TextEncoder writes only UTF-8, and not ${label}.`);
    }
    encode(text: unknown = "") {
      return Uint8Array.fromBase64(lookUp("encode", `${text}`));
    }
    encodeInto() {
      refuse("encodeInto is not supported here. Use encode(text).");
    }
  }

  class TextDecoder {
    encoding: string;
    fatal: boolean;
    ignoreBOM: boolean;
    constructor(label: unknown = "utf-8", options?: { fatal?: unknown; ignoreBOM?: unknown }) {
      this.encoding = lookUp("encoding", `${label}`);
      this.fatal = Boolean(options?.fatal);
      this.ignoreBOM = Boolean(options?.ignoreBOM);
    }
    decode(data: unknown = new Uint8Array(), options?: { stream?: unknown }) {
      if (options?.stream) refuse("Decoding a stream is not supported here. Join the bytes, and decode them once.");
      return lookUp("decode", bytesOf(data).toBase64(), this.encoding, this.fatal, this.ignoreBOM);
    }
  }

  const keyMethods =
    "importKey exportKey generateKey deriveKey deriveBits wrapKey unwrapKey sign verify encrypt decrypt"
      .split(" ")
      .map((name) => [
        name,
        async () =>
          refuse(`crypto.subtle has only digest here, and no ${name}. Keys belong in a connection, and not in code.`),
      ]);

  return {
    TextEncoder,
    TextDecoder,
    subtle: {
      ...Object.fromEntries(keyMethods),
      async digest(algorithm: unknown, data: unknown) {
        const name = `${Object(algorithm).name ?? algorithm}`;
        return Uint8Array.fromBase64(lookUp("digest", bytesOf(data).toBase64(), name)).buffer;
      },
    },
    getRandomValues(list: unknown) {
      if (!ArrayBuffer.isView(list) || !/int\d+\w*Array/i.test(Object.prototype.toString.call(list)))
        throw new DOMException("getRandomValues needs a typed array of integers.", "TypeMismatchError");
      if (list.byteLength > MAX_RANDOM_BYTES)
        throw new DOMException(`getRandomValues fills at most ${MAX_RANDOM_BYTES} bytes.`, "QuotaExceededError");
      const bytes = bytesOf(list);
      for (let at = 0; at < bytes.length; at++) bytes[at] = random() * 256;
      return list;
    },
  };
}
