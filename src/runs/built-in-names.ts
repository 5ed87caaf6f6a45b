// In code, a built-in's methods are named after its kind, such as `sevdesk.bookVoucher`. If an organization has several
// connections of that kind, `sourceId` in the input chooses one.

import { notEnabledError } from "../access/index.ts";
import type { Connection } from "../catalog/connections.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { invalidField } from "../platform/errors.ts";

/** A `sourceId` may be the connection's id or its name. */
export const matchesSourceId = ({ id, name }: Connection, sourceId: unknown): boolean =>
  sourceId === id || sourceId === name;

/**
 * Returns the connection that a call of the built-in method `name` goes to. If several match, `preferred` must narrow
 * them to one. Throws if there is none or the choice is ambiguous.
 */
export async function chooseBuiltInConnection(
  snapshot: Snapshot,
  name: string,
  sourceId: unknown,
  preferred: () => Promise<Connection[]> = async () => [],
): Promise<Connection> {
  const [kind] = name.split(".");
  const all = [...snapshot.connectionsById.values()].filter((connection) => connection.kind === kind);
  const named = sourceId === undefined ? all : all.filter((connection) => matchesSourceId(connection, sourceId));
  const choices = named.length > 1 ? await preferred() : named;
  const [only, another] = choices;
  if (only && !another) return only;
  if (all.length === 0)
    throw notEnabledError(name, `${snapshot.name} has not connected ${kind}. An Admin can do that under Integrations.`);
  if (named.length === 0)
    throw notEnabledError(name, `${snapshot.name} has no such source, and a run uses only its own.`);
  const hint = another
    ? `: ${choices.map((choice) => choice.name).join(" or ")}`
    : `. ${kind}.listSources() lists them`;
  throw invalidField("sourceId", `must say which to use${hint}`);
}
