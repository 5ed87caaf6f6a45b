/**
 * Creates a semaphore: at most `count` tasks hold a permit at once, and the others wait in the order of their arrival.
 */
export function createSemaphore(count: number) {
  const waiting: (() => void)[] = [];
  let free = count;
  const acquire = async () => (free-- > 0 ? undefined : new Promise<void>((granted) => waiting.push(granted)));
  function release() {
    free++;
    waiting.shift()?.();
  }
  return {
    acquire,
    release,
    isIdle: () => free === count,
    /** Runs `work` while holding a permit. */
    async run<Result>(work: () => Promise<Result>): Promise<Result> {
      await acquire();
      return work().finally(release);
    },
  };
}

export type Semaphore = ReturnType<typeof createSemaphore>;

/** Creates a separate semaphore for each key. A key that is not in use takes no memory. */
export function createKeyedSemaphore<Key = string>(count: number) {
  const byKey = new Map<Key, Semaphore>();
  /** Waits for a permit, and returns the function that releases it. */
  return async (key: Key): Promise<() => void> => {
    const semaphore = byKey.get(key) ?? createSemaphore(count);
    byKey.set(key, semaphore);
    await semaphore.acquire();
    return () => {
      semaphore.release();
      if (semaphore.isIdle()) byKey.delete(key);
    };
  };
}
