import type { Target } from "../connector.ts";
import { inSession } from "./protocol/sessions.ts";
import { changeNotices } from "./protocol/wire.ts";

/**
 * Calls `onChange` whenever the server says that its tools have changed, until the signal or the server ends the stream.
 * It also calls it once the stream is open, for whatever changed before.
 */
export async function listenForChanges(target: Target, signal: AbortSignal, onChange: () => void): Promise<void> {
  changeNotices.on(target.key, onChange);
  try {
    await inSession({ target, signal }, async (session, retired) => {
      if (session.announcesChanges)
        await session.listen({ target, signal: AbortSignal.any([signal, retired]) }, onChange);
    });
  } finally {
    changeNotices.off(target.key, onChange);
  }
}

const listeners = new Set<() => Promise<void>>();

/** Whoever listens must have stopped before the sessions close, or it would open them again. */
export const beforeClosing = (stop: () => Promise<void>): void => void listeners.add(stop);

export async function stopListeners(): Promise<void> {
  const stops = [...listeners];
  listeners.clear();
  await Promise.all(stops.map((stop) => stop()));
}
