// This function's text is run inside the sandbox, so it can use nothing from around it. Code that tampers with it harms
// only itself: the host trusts nothing that comes out, and takes only strings and numbers.

interface Host {
  call(id: number, name: string, json: string): void;
  log(text: string): void;
  end(outcome: "returned" | "threw", json: string): void;
  random(): number;
  uuid(): string;
}

export function guest(host: Host, globals: string[]) {
  const waiting = new Map<number, (failed: boolean, json: string) => void>();
  /** Refusals by the calls that they answered, so that one that ends the program keeps its code and cannot be forged. */
  const refusals = new WeakMap<object, number>();
  let calls = 0;

  // JSON would turn each of these into null or {} without a word, which must not happen to an amount.
  function exact(key: string, value: unknown) {
    const where = key && ` at "${key}"`;
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`The value${where} is ${value}.`);
    if (value instanceof Promise) throw new TypeError(`The value${where} is a promise. Await it first.`);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return { ...value, message: value.message };
    return value instanceof Set ? [...value] : typeof value === "bigint" ? String(value) : value;
  }
  const encode = (value: unknown) => JSON.stringify(value, exact) ?? "null";

  function call(name: string, input: unknown = {}) {
    // Made here, so that its stack has the caller's line.
    const error = new Error();
    return new Promise((resolve, reject) => {
      const id = ++calls;
      host.call(id, name, encode(input));
      waiting.set(id, (failed, json) => {
        if (!failed) return resolve(JSON.parse(json));
        refusals.set(error, id);
        reject(Object.assign(error, JSON.parse(json)));
      });
    });
  }

  const named = (name: string): unknown =>
    new Proxy(() => {}, {
      get: (_target, key) =>
        typeof key === "symbol" || key === "then" || key === "toJSON" ? undefined : named(`${name}.${key}`),
      apply: (_target, _self, [input]) => call(name, input),
    });

  function shown(value: unknown): string {
    try {
      return typeof value === "object" && !(value instanceof Error) ? encode(value) : String(value);
    } catch {
      return "[an object that is not JSON]";
    }
  }
  const log = (...values: unknown[]) => host.log(values.map(shown).join(" "));

  Object.assign(globalThis, Object.fromEntries(globals.map((name) => [name, named(name)])), {
    console: { log, info: log, warn: log, error: log, debug: log },
    crypto: { randomUUID: () => host.uuid() },
    structuredClone: (value: unknown) => JSON.parse(encode(value)),
  });
  // Every machine starts from one image of memory, and with it from one seed.
  Math.random = () => host.random();

  function fail(thrown: unknown) {
    const error: { name?: unknown; message?: unknown; stack?: unknown } = Object(thrown);
    const message = thrown instanceof Error ? `${error.name}: ${error.message}` : `Thrown: ${shown(thrown)}`;
    host.end("threw", JSON.stringify({ message, stack: String(error.stack), call: refusals.get(error) }));
  }

  return {
    /** `program` is a function, or the promise of a module. */
    async start(program: unknown, input: string) {
      try {
        const main = typeof program === "function" ? program : Object(await program).default;
        if (typeof main !== "function")
          throw new TypeError("A function needs `export default async function (input)`.");
        host.end("returned", encode(await main(JSON.parse(input))));
      } catch (error) {
        fail(error);
      }
    },
    answer(id: number, failed: number, json: string) {
      waiting.get(id)?.(failed === 1, json);
      waiting.delete(id);
    },
  };
}
