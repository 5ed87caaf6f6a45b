import type { Connection } from "../api.ts";
import { kinds } from "../kinds/kinds.ts";
import { Status } from "../ui/badge.tsx";

/** Any answer but a rejection leaves health at ok, even a 404. A built-in is well only once it has reached an account. */
export const liveHealthOf = ({ kind, health, discovery }: Connection) =>
  health === "ok" && kinds[kind].builtIn && !discovery?.account ? "no_account_reached" : health;

/** What keeps a connection from working, if anything does. */
export function troubleOf(connection: Connection): string | undefined {
  if (connection.disabled) return "disabled";
  if (connection.account.state === "differs") return "account_changed";
  const health = liveHealthOf(connection);
  return health === "ok" ? undefined : health;
}

export const Standing = ({ connection }: { connection: Connection }) => (
  <Status of={troubleOf(connection) ?? "enabled"} />
);
