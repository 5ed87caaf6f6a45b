/** Counts work that a stopping server must wait for. */
export function createUnderWay() {
  let count = 0;
  let idle: PromiseWithResolvers<void> | undefined;
  function leave() {
    if (--count > 0) return;
    idle?.resolve();
    idle = undefined;
  }
  return {
    /** Returns `work`, which is counted until it settles. */
    track<Work>(work: Work): Work {
      count++;
      Promise.resolve(work).then(leave, leave);
      return work;
    },
    async ended(): Promise<void> {
      while (count > 0) {
        idle ??= Promise.withResolvers();
        await idle.promise;
      }
    },
  };
}

export type UnderWay = ReturnType<typeof createUnderWay>;
