// As in guest.ts, this function's source text runs inside the sandbox, so it cannot use imports or outer variables.

interface Calls {
  call(name: string, input: unknown): Promise<unknown>;
  uuid(): string;
}

/** What a reference stands for: the field `path` of a write's output. */
interface Source {
  writeId: string;
  path: string;
}

/** Creates the `writes` object that code sees, and keeps code from using a write's output before there is one. */
export function guestWrites({ call, uuid }: Calls) {
  function misuse({ path }: Source): never {
    throw new TypeError(
      `writes.ref(write, ${JSON.stringify(path)}) has no value until its write is sent, so it can only be a whole value in a later write's input. To use the value in text, arithmetic, a read or a result, wait for it with await writes.outcome(write).`,
    );
  }
  /** Says what JSON gets in place of a reference. */
  let toJson: (source: Source) => string = misuse;

  function encodeWith(replace: typeof toJson, encode: () => string): string {
    const before = toJson;
    toJson = replace;
    try {
      return encode();
    } finally {
      toJson = before;
    }
  }

  function idOf(write: unknown, method: string): string {
    const { writeId, then } = Object(typeof write === "string" ? { writeId: write } : write);
    if (typeof writeId === "string") return writeId;
    const problem = then ? "was given a promise. Await the write first" : "needs what a write returned, or its writeId";
    throw new TypeError(`writes.${method} ${problem}.`);
  }

  function ref(write: unknown, path: unknown) {
    const writeId = idOf(write, "ref");
    if (typeof path !== "string") throw new TypeError('writes.ref needs a path, as in writes.ref(write, "id").');
    const source = { writeId, path };
    const refuse = () => misuse(source);
    const get = (_target: object, key: string | symbol) =>
      key === "toJSON" ? () => toJson(source) : key === "then" ? undefined : refuse();
    return new Proxy({}, { get, ownKeys: refuse, set: refuse });
  }

  /** A reviver for JSON.parse. The getter is not enumerable, so the write can still be returned, logged and copied. */
  function guardOutput(_key: string, value: unknown) {
    if (typeof value !== "object" || value === null || "output" in value) return value;
    const { writeId, status, operation } = Object(value);
    if (typeof writeId !== "string" || typeof operation !== "string" || status === "sent") return value;
    return Object.defineProperty(value, "output", {
      get() {
        throw new TypeError(
          `${operation} has no output, because its write is ${status} and not sent. Pass a field to a later write with writes.ref(write, "field"), or wait for the output with await writes.outcome(write).`,
        );
      },
      set: (output) => void Object.defineProperty(value, "output", { value: output, enumerable: true, writable: true }),
      configurable: true,
    });
  }

  return {
    writes: {
      ref,
      outcome: (write: unknown) => call("writes.outcome", { writeId: idOf(write, "outcome") }),
      get: (write: unknown) => call("writes.get", { writeId: idOf(write, "get") }),
    },
    parse: (json: string, holdsWrites: number) => JSON.parse(json, holdsWrites ? guardOutput : undefined),
    /** Encodes a call's input with a random marker in place of each reference. `references` says what each stands for. */
    encodeInput(encode: () => string) {
      const sources: Record<string, Source> = {};
      let hasAny = false;
      const json = encodeWith((source) => {
        const marker = uuid();
        [sources[marker], hasAny] = [source, true];
        return marker;
      }, encode);
      return { json, references: hasAny ? JSON.stringify(sources) : "" };
    },
    encodeForLog: (encode: () => string) =>
      encodeWith(({ writeId, path }) => `the ${path || "output"} that ${writeId} returns`, encode),
  };
}
