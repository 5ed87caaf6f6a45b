// Code goes on while the entries of its reads wait to be committed, so that a short run's entries share one commit. They are all in
// the log before any write of the run is held, and before it answers.

import type { Entry } from "../log/entry-schema.ts";
import type { RunServices } from "./services.ts";

const WAIT_MS = 100;

/** `first` is done before any entry is committed ahead of the run's end. `failed` hears of a commit that nobody waits for. */
export function runLog(services: RunServices, first: () => Promise<unknown>, failed: (error: unknown) => void) {
  const waiting: Entry[] = [];
  let committed: Promise<unknown> = Promise.resolve();
  let begun: Promise<unknown> | undefined;
  let timer: NodeJS.Timeout | undefined;

  function commit() {
    clearTimeout(timer);
    timer = undefined;
    committed = Promise.all([committed, begun, ...waiting.splice(0).map((entry) => services.log(entry))]);
    return committed;
  }
  function flush() {
    begun ??= first();
    return commit();
  }
  const soon = () => setTimeout(() => flush().catch(failed), WAIT_MS);
  timer = soon();

  return {
    async add(entry: Entry) {
      waiting.push({ ...entry, at: Date.now() });
      timer ??= soon();
    },
    flush,
    /** Entries that `last` logs at once share the commit. */
    async end<Result>(last: () => Promise<Result>): Promise<Result> {
      const [, result] = await Promise.all([commit(), begun ? begun.then(last) : last()]);
      return result;
    },
  };
}
