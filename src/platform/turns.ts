/** Lets at most `count` pieces of work run at once, in the order in which they asked. */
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
    async during<Result>(work: () => Promise<Result>): Promise<Result> {
      await take();
      return work().finally(give);
    },
  };
}

export type Turns = ReturnType<typeof createTurns>;

/** The same for each key by itself. A key that is idle takes no memory. */
export function createTurnsByKey(count: number) {
  const byKey = new Map<string, Turns>();
  /** Gives the way to give the turn back. */
  return async (key: string): Promise<() => void> => {
    const turns = byKey.get(key) ?? createTurns(count);
    byKey.set(key, turns);
    await turns.take();
    return () => {
      turns.give();
      if (turns.isIdle()) byKey.delete(key);
    };
  };
}
