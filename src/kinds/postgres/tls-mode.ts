// The certificate of a database on another machine is verified unless an Admin chooses otherwise.

import { isLoopbackHost } from "../../platform/egress/addresses.ts";
import type { TlsModes } from "../connector.ts";

const hostOf = (address: string) => new URL(address).hostname;
const isRemote = (address: string) => !isLoopbackHost(hostOf(address));

export const tlsModes: TlsModes = {
  defaults: ["verify-full", "prefer"],
  // No mode is stored for a database on this machine, or for a connection saved before verification was the default.
  effective: (tls) => tls?.mode ?? (tls?.ca ? "verify-full" : "prefer"),
  verifiesByDefault: isRemote,
  toStore(before, after, chosen) {
    if (chosen) return chosen;
    const inherited = after.tls?.mode;
    if (!isRemote(after.address)) return inherited;
    // A mode without verification was chosen for the previous host, and does not carry over to a different one.
    if (!before || hostOf(before.address) !== hostOf(after.address))
      return inherited === "verify-ca" ? inherited : "verify-full";
    // Removing a stored mode restores the default. A connection that never had a stored mode is left unchanged.
    return inherited ?? (before.tls?.mode && "verify-full");
  },
};
