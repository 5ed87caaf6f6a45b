import type { Connection } from "../api.ts";
import { Status } from "../ui/badge.tsx";

/** What keeps a connection from working, if anything does. */
export function troubleOf({ disabled, account, health }: Connection): string | undefined {
  if (disabled) return "disabled";
  if (account.state === "differs") return "account_changed";
  return health === "ok" ? undefined : health;
}

export const Standing = ({ connection }: { connection: Connection }) => (
  <Status of={troubleOf(connection) ?? "enabled"} />
);
