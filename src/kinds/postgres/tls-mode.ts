// The certificate of a database on another machine is verified unless an Admin chooses otherwise.
import { isLoopbackHost } from "../../platform/egress/addresses.ts";
import type { Tls } from "../../platform/egress/transport.ts";

type Trust = Pick<Tls, "mode" | "ca">;

/**
 * Returns the TLS mode in effect. No mode is stored for a database on this machine, or for an older connection that was
 * saved before verification became the default.
 */
export const effectiveTlsMode = (tls: Trust | null) => tls?.mode ?? (tls?.ca ? "verify-full" : "prefer");

const hostOf = (address: string) => new URL(address).hostname;

export const isOnThisMachine = (address: string): boolean => isLoopbackHost(hostOf(address));

interface Saved {
  address: string;
  tls: Trust | null;
}

/**
 * Returns the TLS mode to store after an edit. `chosen` is the edit's own mode. `before` is absent for a new
 * environment.
 */
export function tlsModeToStore(before: Saved | undefined, after: Saved, chosen: Tls["mode"]): Tls["mode"] {
  if (chosen) return chosen;
  const inherited = after.tls?.mode;
  if (isOnThisMachine(after.address)) return inherited;
  // A mode without verification was chosen for the previous host, and does not carry over to a different one.
  if (!before || hostOf(before.address) !== hostOf(after.address))
    return inherited === "verify-ca" ? inherited : "verify-full";
  // Removing a stored mode restores the default. A connection that never had a stored mode is left unchanged.
  return inherited ?? (before.tls?.mode && "verify-full");
}
