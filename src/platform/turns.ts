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
