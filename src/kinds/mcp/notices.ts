import type { Target } from "../target.ts";
import { withSession } from "./protocol/sessions.ts";
import { changeNotices } from "./protocol/wire.ts";

/**
 * Calls `onChange` whenever the server announces that its tools have changed, until the signal or the server ends the
 * stream. Also calls it once when the stream opens, to catch earlier changes.
 */
export async function listenForChanges(target: Target, signal: AbortSignal, onChange: () => void): Promise<void> {
  changeNotices.on(target.key, onChange);
  try {
    await withSession({ target, signal }, async (session, retired) => {
      if (session.announcesChanges)
        await session.listen({ target, signal: AbortSignal.any([signal, retired]) }, onChange);
    });
  } finally {
    changeNotices.off(target.key, onChange);
  }
}

const listeners = new Set<() => Promise<void>>();

/**
 * Registers a function that stops a listener. Listeners must stop before the sessions close, or they would reopen them.
 */
export const beforeClosing = (stop: () => Promise<void>): void => void listeners.add(stop);

export async function stopListeners(): Promise<void> {
  const stops = [...listeners];
  listeners.clear();
  await Promise.all(stops.map((stop) => stop()));
}
