// A built-in's methods are named by its kind, as sevdesk.bookVoucher. `sourceId` picks among several connections.

import { notEnabledError } from "../access/enabled.ts";
import type { Connection } from "../catalog/connections.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { invalidInput } from "../platform/errors.ts";

export const isSource = ({ id, name }: Connection, sourceId: unknown): boolean => sourceId === id || sourceId === name;

/** Without `sourceId`: the only one, or else the only one that is `preferred`. */
export async function sourceFor(
  snapshot: Snapshot,
  name: string,
  sourceId: unknown,
  preferred: () => Promise<Connection[]> = async () => [],
): Promise<Connection> {
  const [kind] = name.split(".");
  const all = [...snapshot.connectionsById.values()].filter((connection) => connection.kind === kind);
  const named = sourceId === undefined ? all : all.filter((connection) => isSource(connection, sourceId));
  const choices = named.length > 1 ? await preferred() : named;
  const [only, another] = choices;
  if (only && !another) return only;
  if (all.length === 0)
    throw notEnabledError(name, `${snapshot.name} has not connected ${kind}. An Admin can do that under Integrations.`);
  if (named.length === 0)
    throw notEnabledError(name, `${snapshot.name} has no such source, and a run uses only its own.`);
  const which = another
    ? `: ${choices.map((choice) => choice.name).join(" or ")}`
    : `. ${kind}.listSources() lists them`;
  throw invalidInput([{ path: "sourceId", message: `must say which to use${which}` }]);
}
