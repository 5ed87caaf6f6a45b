// This function's text is run inside the sandbox, so it can use nothing from around it. Code that tampers with it harms
// only itself: the host trusts nothing that comes out, and takes only strings and numbers.
//
// A program does not end when it returns, but when all the work that it started has ended too. It has failed if any of
// that work failed with nobody to catch the error, or can never go on.
import type { watchPromises } from "./guest-promises.ts";

interface Host {
  call(id: number, name: string, json: string): void;
  log(text: string): void;
  end(outcome: "returned" | "threw", json: string): void;
  random(): number;
  uuid(): string;
}

export function guest(host: Host, globals: string[], watch: typeof watchPromises) {
  const waiting = new Map<number, (failed: boolean, json: string) => void>();
  /** Refusals by the calls that they answered, so that one that ends the program keeps its code and cannot be forged. */
  const refusals = new WeakMap<object, number>();
  /** The errors of rejected promises that have no handler yet, oldest first. */
  const unhandled = new Map<unknown, unknown>();
  let calls = 0;
  let returned: { value: unknown; json: string; wasEarly: boolean } | undefined;
  const NativePromise = Promise;
  const { WatchedPromise, isStuck } = watch();

  // JSON would turn each of these into null or {} without a word, which must not happen to an amount.
  function exact(key: string, value: unknown) {
    const where = key && ` at "${key}"`;
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`The value${where} is ${value}.`);
    if (value instanceof Promise) throw new TypeError(`The value${where} is a promise. Await it first.`);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return { ...value, message: value.message };
    return value instanceof Set ? [...value] : typeof value === "bigint" ? String(value) : value;
  }
  const encode = (value: unknown, replacer = exact) => JSON.stringify(value, replacer) ?? "null";

  function refuseFunctions(key: string, value: unknown) {
    if (typeof value === "function")
      throw new TypeError("The code returned a function. Call it, and return its result.");
    return exact(key, value);
  }

  function call(name: string, input: unknown = {}) {
    // Made here, so that its stack has the caller's line.
    const error = new Error();
    return new NativePromise((resolve, reject) => {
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

  // For the call that starts a wrapped program, such as `main().then(print).catch(print)`.
  const started: { call?: unknown; chain?: unknown } = {};
  const entry = {
    call: (value: unknown) => (started.call = value),
    chain: (value: unknown) => (started.chain = value),
    /** A handler that gives a result in place of the error has dealt with it. One that only prints it has not. */
    onError: (handler: (error: unknown) => unknown) => async (error: unknown) => {
      // Such a handler often goes on to `process.exit`, whose absence is not the cause.
      const instead = await NativePromise.try(handler, error).catch((own) => {
        if (!(own instanceof ReferenceError)) throw own;
      });
      if (instead === undefined) throw error;
      return instead;
    },
    result: async () => ((await started.chain) === undefined ? started.call : started.chain),
  };

  Object.assign(globalThis, Object.fromEntries(globals.map((name) => [name, named(name)])), {
    Promise: WatchedPromise,
    console: { log, info: log, warn: log, error: log, debug: log, table: log, dir: log },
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
        const value = await main(JSON.parse(input), ...(main === program ? [entry] : []));
        // JSON leaves functions out, and they may hold all the work that the code was meant to do.
        const mayHoldWork = typeof value === "function" || (main === program && calls === 0);
        // Encoded at once, so that a result that is not JSON fails the run before it does more.
        returned = { value, json: encode(value, mayHoldWork ? refuseFunctions : exact), wasEarly: waiting.size > 0 };
      } catch (error) {
        fail(error);
      }
    },
    answer(id: number, failed: number, json: string) {
      waiting.get(id)?.(failed === 1, json);
      waiting.delete(id);
    },
    rejected(promise: unknown, reason: unknown, isHandled: boolean) {
      if (isHandled) unhandled.delete(promise);
      else unhandled.set(promise, reason);
    },
    finish() {
      try {
        for (const reason of unhandled.values()) throw reason;
        if (!returned || isStuck()) {
          const message =
            "The code waits for a promise that nothing can settle. There are no timers: await only calls.";
          return host.end("threw", JSON.stringify({ message }));
        }
        if (returned.wasEarly)
          host.log(
            "Countersign: the code returned before its calls had ended. They ended afterwards, so its result may not reflect them.",
          );
        // What it returned may be a list that those calls have filled since.
        host.end("returned", returned.wasEarly ? encode(returned.value) : returned.json);
      } catch (error) {
        fail(error);
      }
    },
  };
}
