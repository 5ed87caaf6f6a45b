// The runtime inside the sandbox. This function's source text is evaluated there, so it cannot use imports or outer
// variables. Code that tampers with it harms only itself: the host trusts nothing that comes out, and accepts only
// strings and numbers.
//
// A program ends only when it has returned and all the work that it started has ended too. It fails if any of that work
// threw an uncaught error, or can never continue. It does not stay for a write's outcome that nothing awaits any more.
import type { guardMissingFields } from "./guest-guards.ts";
import type { watchPromises } from "./guest-promises.ts";
import type { guestWrites } from "./guest-writes.ts";

interface Host {
  call(id: number, name: string, json: string, references: string): void;
  log(text: string): void;
  end(outcome: "returned" | "threw", json: string): void;
  random(): number;
  uuid(): string;
}

/** The other parts of the runtime. */
interface Parts {
  watch: typeof watchPromises;
  withWrites: typeof guestWrites;
  parse: ReturnType<typeof guardMissingFields>;
}

export function guest(host: Host, globals: string[], { watch, withWrites, parse }: Parts) {
  const pendingCalls = new Map<number, (failed: boolean, value: unknown) => void>();
  let pendingWaits = 0;
  /** Maps a failed call's error to the call's number, so an uncaught error keeps its code and cannot be forged. */
  const refusals = new WeakMap<object, number>();
  /** The errors of rejected promises that have no handler yet, oldest first. */
  const unhandled = new Map<unknown, unknown>();
  let calls = 0;
  let returned: { value: unknown; json: string; wasEarly: boolean } | undefined;
  const NativePromise = Promise;
  const { WatchedPromise, isAwaiting } = watch();
  const { writes, encodeInput, encodeForLog } = withWrites({ call, uuid: () => host.uuid() });

  // A JSON replacer for values that JSON would silently turn into null or {}, which must not happen to an amount.
  function exactJson(key: string, value: unknown) {
    const where = key && ` at "${key}"`;
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`The value${where} is ${value}.`);
    if (value instanceof Promise) throw new TypeError(`The value${where} is a promise. Await it first.`);
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Error) return { ...value, message: value.message };
    return value instanceof Set ? [...value] : typeof value === "bigint" ? String(value) : value;
  }
  const encode = (value: unknown, replacer = exactJson) => JSON.stringify(value, replacer) ?? "null";

  function refuseFunctions(key: string, value: unknown) {
    if (typeof value === "function")
      throw new TypeError("The code returned a function. Call it, and return its result.");
    return exactJson(key, value);
  }

  function call(name: string, input: unknown = {}) {
    // The error is created here so that its stack trace has the caller's line.
    const error = new Error();
    const isWait = name === "writes.outcome";
    return new (isWait ? WatchedPromise : NativePromise)((resolve, reject) => {
      const { json, references } = encodeInput(() => encode(input));
      const id = ++calls;
      host.call(id, name, json, references);
      if (isWait) pendingWaits++;
      pendingCalls.set(id, (failed, value) => {
        if (isWait) pendingWaits--;
        if (!failed) return resolve(value);
        refusals.set(error, id);
        reject(Object.assign(error, value));
      });
    });
  }

  /** As JSON, a promise could not be told from an empty object. */
  const readFile = (name: string, file: unknown) =>
    call(name, file instanceof NativePromise ? { isPromise: true } : { file });

  /** Returns a proxy on which any chain of properties, such as `api.finance.getInvoice`, can be called. */
  function callProxy(name: string): unknown {
    const members: Record<string, unknown> = Object.create(null);
    return new Proxy(() => {}, {
      get(_target, key) {
        if (typeof key === "symbol" || key === "then" || key === "toJSON") return undefined;
        members[key] ??= callProxy(`${name}.${key}`);
        return members[key];
      },
      apply: (_target, _self, values) => call(name, values[0]),
    });
  }

  function toText(value: unknown): string {
    try {
      return typeof value === "object" && !(value instanceof Error) ? encodeForLog(() => encode(value)) : String(value);
    } catch {
      return "[an object that is not JSON]";
    }
  }
  const log = (...values: unknown[]) => host.log(values.map(toText).join(" "));

  // source/wrapping.ts routes the call that starts a wrapped program, such as `main().catch(print)`, through `entry`.
  const started: { call?: unknown; chain?: unknown } = {};
  const entry = {
    call: (value: unknown) => (started.call = value),
    chain: (value: unknown) => (started.chain = value),
    /** Wraps an error handler, so that the error counts as handled only if the handler returns a result. */
    onError: (handler: (error: unknown) => unknown) => async (error: unknown) => {
      // Such a handler often calls `process.exit`. The ReferenceError from that must not hide the real error.
      const fallback = await NativePromise.try(handler, error).catch((handlerError) => {
        if (!(handlerError instanceof ReferenceError)) throw handlerError;
      });
      if (fallback === undefined) throw error;
      return fallback;
    },
    result: async () => ((await started.chain) === undefined ? started.call : started.chain),
  };

  Object.assign(globalThis, Object.fromEntries(globals.map((name) => [name, callProxy(name)])), {
    Promise: WatchedPromise,
    writes,
    results: { get: (id: unknown) => call("results.get", { id }) },
    files: {
      text: (file: unknown) => readFile("files.text", file),
      base64: (file: unknown) => readFile("files.base64", file),
      create: (file: unknown) => call("files.create", file),
    },
    console: { log, info: log, warn: log, error: log, debug: log, table: log, dir: log },
    crypto: { randomUUID: () => host.uuid() },
    structuredClone: (value: unknown) => JSON.parse(encode(value)),
  });
  // Every machine starts from an image of memory, so its own generator would repeat the same numbers in each run.
  Math.random = () => host.random();

  function fail(thrown: unknown) {
    const error: { name?: unknown; message?: unknown; stack?: unknown } = thrown instanceof Error ? thrown : {};
    const message = thrown instanceof Error ? `${error.name}: ${error.message}` : `Thrown: ${toText(thrown)}`;
    host.end("threw", JSON.stringify({ message, stack: String(error.stack), call: refusals.get(error) }));
  }

  return {
    /** Runs `program`, which is a function or the promise of a module. */
    async start(program: unknown, input: string, holdsWrites: number) {
      try {
        const main = typeof program === "function" ? program : Object(await program).default;
        if (typeof main !== "function")
          throw new TypeError("A function needs `export default async function (input)`.");
        const value = await main(parse(input, holdsWrites), ...(main === program ? [entry] : []));
        // JSON drops functions, and a returned function may contain all the work that the code was meant to do.
        const mayHoldWork = typeof value === "function" || (main === program && calls === 0);
        // The result is encoded at once, so that a result that is not JSON fails the run before it does more.
        const json = encode(value, mayHoldWork ? refuseFunctions : exactJson);
        returned = { value, json, wasEarly: pendingCalls.size > pendingWaits || (pendingWaits > 0 && isAwaiting()) };
      } catch (error) {
        fail(error);
      }
    },
    answer(id: number, failed: number, json: string, holdsWrites: number) {
      pendingCalls.get(id)?.(failed === 1, parse(json, holdsWrites));
      pendingCalls.delete(id);
    },
    rejected(promise: unknown, reason: unknown, isHandled: boolean) {
      if (isHandled) unhandled.delete(promise);
      else unhandled.set(promise, reason);
    },
    finish() {
      if (pendingWaits > 0 && (!returned || isAwaiting())) return;
      try {
        for (const reason of unhandled.values()) throw reason;
        if (!returned || isAwaiting()) {
          const message =
            "The code waits for a promise that nothing can settle. There are no timers: await only calls.";
          return host.end("threw", JSON.stringify({ message }));
        }
        if (returned.wasEarly)
          host.log(
            "Countersign: the code returned before its calls had ended. They ended afterwards, so its result may not reflect them.",
          );
        // An early result is encoded again, because it may be a list that the remaining calls have filled since.
        host.end("returned", returned.wasEarly ? encode(returned.value) : returned.json);
      } catch (error) {
        fail(error);
      }
    },
  };
}
