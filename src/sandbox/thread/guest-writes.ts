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

/** Creates the `writes` object that code sees, and the encoders that know what to do with its references. */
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
    if (write instanceof Promise) throw new TypeError(`writes.${method} was given a promise. Await the write first.`);
    const writeId = typeof write === "string" ? write : Object(write).writeId;
    if (typeof writeId === "string") return writeId;
    throw new TypeError(`writes.${method} needs what a write returned, or its writeId.`);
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

  return {
    writes: {
      ref,
      outcome: (write: unknown) => call("writes.outcome", { writeId: idOf(write, "outcome") }),
      get: (write: unknown) => call("writes.get", { writeId: idOf(write, "get") }),
    },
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
