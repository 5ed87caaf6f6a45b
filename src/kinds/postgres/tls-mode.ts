// A database on another machine is verified unless an Admin chooses otherwise.
import { isLoopbackHost } from "../../platform/egress/addresses.ts";
import type { Tls } from "../../platform/egress/transport.ts";

type Trust = Pick<Tls, "mode" | "ca">;

/** No mode is stored for a database on this machine, or for a connection that was saved before verifying was the default. */
export const tlsModeOf = (tls: Trust | null) => tls?.mode ?? (tls?.ca ? "verify-full" : "prefer");

const hostOf = (address: string) => new URL(address).hostname;

export const isOnThisMachine = (address: string): boolean => isLoopbackHost(hostOf(address));

interface Saved {
  address: string;
  tls: Trust | null;
}

/** The mode to store. `chosen` is the one that this edit gives, and `before` is absent for a new environment. */
export function tlsModeToStore(before: Saved | undefined, after: Saved, chosen: Tls["mode"]): Tls["mode"] {
  if (chosen) return chosen;
  const inherited = after.tls?.mode;
  if (isOnThisMachine(after.address)) return inherited;
  // A mode that checks nothing was chosen for the earlier host, and does not carry over to another.
  if (!before || hostOf(before.address) !== hostOf(after.address))
    return inherited === "verify-ca" ? inherited : "verify-full";
  // Removing a stored mode goes back to the default. A connection that never had one stays as it is.
  return inherited ?? (before.tls?.mode && "verify-full");
}
