// Like the guest, this function's text is run inside the sandbox, so it can use nothing from around it.

/**
 * Once every call is answered, only a promise that the code made by hand can still be unsettled. This gives a `Promise`
 * that keeps track of those, so that work which waits for one for ever is not taken for finished.
 */
export function watchPromises() {
  const NativePromise = Promise;
  /** The promises that something waits for, and that have not settled. */
  const awaited = new Set<unknown>();

  function watched(executor: (resolve: (value: unknown) => void, reject: (reason: unknown) => void) => void) {
    let isSettled = false;
    const settling = (settle: (value: unknown) => void) => (value: unknown) => {
      isSettled = true;
      awaited.delete(made.promise);
      settle(value);
    };
    const made = NativePromise.withResolvers();
    // `await` and `then` both read a promise's constructor, which shows that something waits for it.
    Object.defineProperty(made.promise, "constructor", {
      get() {
        if (!isSettled) awaited.add(made.promise);
        return NativePromise;
      },
    });
    const [resolve, reject] = [settling(made.resolve), settling(made.reject)];
    try {
      executor(resolve, reject);
    } catch (error) {
      reject(error);
    }
    return { promise: made.promise, resolve, reject };
  }
  // Nothing waits for the losers of a race.
  const racing = (race: (promises: unknown[]) => Promise<unknown>) => (given: Iterable<unknown>) => {
    const promises = [...given];
    const losers = promises.filter((promise) => !awaited.has(promise));
    const winner = race(promises);
    for (const promise of losers) awaited.delete(promise);
    return winner;
  };
  // `Promise.all([() => pay()])` would succeed without paying.
  const joining = (join: (promises: unknown[]) => Promise<unknown>) => (given: Iterable<unknown>) => {
    const promises = [...given];
    if (promises.some((each) => typeof each === "function"))
      throw new TypeError("A list of promises was given a function. Call it, and put its result in the list.");
    return join(promises);
  };
  const ownStatics: Record<string | symbol, unknown> = {
    __proto__: null,
    withResolvers: () => watched(() => {}),
    all: joining((promises) => NativePromise.all(promises)),
    allSettled: joining((promises) => NativePromise.allSettled(promises)),
    race: joining(racing((promises) => NativePromise.race(promises))),
    any: joining(racing((promises) => NativePromise.any(promises))),
  };
  const WatchedPromise: PromiseConstructor = new Proxy(NativePromise, {
    construct: (target, values, made) =>
      made === WatchedPromise ? watched(values[0]).promise : Reflect.construct(target, values, made),
    get(target, key, from) {
      const value = Reflect.get(target, key, from);
      return from === WatchedPromise && typeof value === "function" ? (ownStatics[key] ?? value.bind(target)) : value;
    },
  });

  return { WatchedPromise, isStuck: () => awaited.size > 0 };
}
