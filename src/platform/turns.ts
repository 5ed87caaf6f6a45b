/**
 * Creates a semaphore: at most `count` tasks hold a permit at once, and the others wait in the order of their arrival.
 */
export function createTurns(count: number) {
  const waiting: (() => void)[] = [];
  let free = count;
  const take = async () => (free-- > 0 ? undefined : new Promise<void>((granted) => waiting.push(granted)));
  function give() {
    free++;
    waiting.shift()?.();
  }
  return {
    take,
    give,
    isIdle: () => free === count,
    /** Runs `work` while holding a permit. */
    async during<Result>(work: () => Promise<Result>): Promise<Result> {
      await take();
      return work().finally(give);
    },
  };
}

export type Turns = ReturnType<typeof createTurns>;

/** Creates a separate semaphore for each key. A key that is not in use takes no memory. */
export function createTurnsByKey(count: number) {
  const byKey = new Map<string, Turns>();
  /** Waits for a permit, and returns the function that releases it. */
  return async (key: string): Promise<() => void> => {
    const semaphore = byKey.get(key) ?? createTurns(count);
    byKey.set(key, semaphore);
    await semaphore.take();
    return () => {
      semaphore.give();
      if (semaphore.isIdle()) byKey.delete(key);
    };
  };
}
