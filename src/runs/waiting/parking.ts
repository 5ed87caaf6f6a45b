// Collects the calls of one execution that wait for a write. The execution is suspended only when nothing else is left to
// do, so all the writes that it can make by then are decided in one round.
import { CountersignError } from "../../platform/errors.ts";
import type { Sandbox, Site } from "../../sandbox/sandbox.ts";

const abandonedError = () =>
  new CountersignError("cancelled", "The code that asked for this has ended, so nothing waits for the write any more.");

export function createParking(sandbox: Sandbox) {
  const parked = new Map<Site, { writeIds: string[]; reject(error: CountersignError): void }>();
  const { promise: suspended, resolve: suspend } = Promise.withResolvers<string[]>();

  return {
    /** Resolves to the ids of the writes that the execution waits for, once it can do nothing else. */
    suspended,
    waitFor: (writeIds: string[], site: Site) =>
      new Promise<never>((_resolve, reject) => {
        parked.set(site, { writeIds, reject });
        sandbox.park(site);
      }),
    onIdle() {
      if (parked.size === 0) return;
      const abandoned = [...parked].filter(([site]) => sandbox.isAbandoned(site));
      if (abandoned.length === 0) return suspend([...new Set(parked.values().flatMap(({ writeIds }) => writeIds))]);
      for (const [site, { reject }] of abandoned) {
        parked.delete(site);
        reject(abandonedError());
      }
    },
  };
}
