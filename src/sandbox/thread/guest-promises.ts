// As in guest.ts, this function's source text runs inside the sandbox, so it cannot use imports or outer variables.

/**
 * Returns a `Promise` replacement that tracks the promises that code constructs itself. Once every call is answered,
 * only those can still be unsettled. `isAwaiting` says whether anything awaits one, so that work which would wait for
 * ever is not mistaken for finished. The promise of a write's outcome is tracked too.
 */
export function watchPromises() {
  const NativePromise = Promise;
  /** The unsettled promises that something is waiting for, each with how often it was asked for. */
  const awaited = new Map<unknown, number>();
  const countOf = (promise: unknown) => awaited.get(promise) ?? 0;

  function createWatched(executor: (resolve: (value: unknown) => void, reject: (reason: unknown) => void) => void) {
    let isSettled = false;
    const settling = (settle: (value: unknown) => void) => (value: unknown) => {
      isSettled = true;
      awaited.delete(deferred.promise);
      settle(value);
    };
    const deferred = NativePromise.withResolvers();
    // `await` and `then` both read a promise's constructor, so this getter detects that something is waiting.
    Object.defineProperty(deferred.promise, "constructor", {
      get() {
        if (!isSettled) awaited.set(deferred.promise, countOf(deferred.promise) + 1);
        return NativePromise;
      },
    });
    const [resolve, reject] = [settling(deferred.resolve), settling(deferred.reject)];
    try {
      executor(resolve, reject);
    } catch (error) {
      reject(error);
    }
    return { promise: deferred.promise, resolve, reject };
  }
  // Once a race is decided, it no longer waits for its losers.
  const ignoringLosers = (race: (promises: unknown[]) => Promise<unknown>) => (items: Iterable<unknown>) => {
    const promises = [...items];
    const before = new Map(promises.map((promise) => [promise, countOf(promise)]));
    const winner = race(promises);
    const added = [...before].map(([promise, count]) => ({ promise, count: countOf(promise) - count }));
    return winner.finally(() => {
      for (const { promise, count } of added)
        if (countOf(promise) > count) awaited.set(promise, countOf(promise) - count);
        else awaited.delete(promise);
    });
  };
  // Functions in the list are rejected, because `Promise.all([() => pay()])` would succeed without paying.
  const noFunctions = (join: (promises: unknown[]) => Promise<unknown>) => (items: Iterable<unknown>) => {
    const promises = [...items];
    if (promises.some((each) => typeof each === "function"))
      throw new TypeError("A list of promises was given a function. Call it, and put its result in the list.");
    return join(promises);
  };
  const overrides: Record<string | symbol, unknown> = {
    __proto__: null,
    withResolvers: () => createWatched(() => {}),
    all: noFunctions((promises) => NativePromise.all(promises)),
    allSettled: noFunctions((promises) => NativePromise.allSettled(promises)),
    race: noFunctions(ignoringLosers((promises) => NativePromise.race(promises))),
    any: noFunctions(ignoringLosers((promises) => NativePromise.any(promises))),
  };
  const WatchedPromise: PromiseConstructor = new Proxy(NativePromise, {
    construct: (target, values, newTarget) =>
      newTarget === WatchedPromise ? createWatched(values[0]).promise : Reflect.construct(target, values, newTarget),
    get(target, key, receiver) {
      const value = Reflect.get(target, key, receiver);
      return receiver === WatchedPromise && typeof value === "function"
        ? (overrides[key] ?? value.bind(target))
        : value;
    },
  });

  return { WatchedPromise, isAwaiting: () => awaited.size > 0 };
}
