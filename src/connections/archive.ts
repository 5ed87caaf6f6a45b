// Archiving is permanent. If live resources depend on the connection, the caller must confirm exactly the current list.

import { z } from "zod";
import { archiveConnection, getConnection } from "../catalog/connections.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { Actor } from "../identity/principal.ts";
import { dependentSchema, findDependents } from "../impact/dependents.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";

export const dependentsSchema = z.object({ dependents: z.array(dependentSchema), confirm: z.string() });

/** Lists the live resources that depend on a connection. `confirm` is a digest of the list. */
export function listDependents(snapshot: Snapshot, id: string): z.infer<typeof dependentsSchema> {
  const found = findDependents(snapshot, ({ connectionId }) => connectionId === id);
  return { dependents: found, confirm: digestOf([id, found]) };
}

type Archiving = { connection: string; confirm?: string | undefined };

export async function archiveIfConfirmed(services: WriteServices, actor: Actor, orgId: string, input: Archiving) {
  const archived = await changeConfig(services, actor, orgId, async (tx, log, current) => {
    const { connection: name, confirm } = input;
    const connection = await getConnection(tx, orgId, name);
    const listed = listDependents(await current(), connection.id);
    if (confirm === undefined ? listed.dependents.length > 0 : confirm !== listed.confirm) {
      const what = confirm === undefined ? "Live resources depend on it" : "The list of what depends on it has changed";
      const message = `Nothing was deleted. ${what}. Read the list, and confirm it to archive anyway. To stop the connection for now, disable it.`;
      throw new CountersignError("has_dependents", message, listed);
    }
    await connectorOf(connection).erase?.(tx, connection.id);
    await archiveConnection(tx, connection);
    await log("connection.archive", name, { dependents: listed.dependents });
    return { connection, dependents: listed.dependents };
  });
  await connectorOf(archived.connection).finishErasing?.(services.store.db, archived.connection.id);
  return { archived: true as const, dependents: archived.dependents };
}
