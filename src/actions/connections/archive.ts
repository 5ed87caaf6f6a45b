// Archiving is for good. With anything live depending on the connection, it happens only for someone who has seen exactly that list.
import { z } from "zod";
import { archiveConnection, getConnection } from "../../catalog/connections.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { dependentSchema, findDependents } from "../../impact/dependents.ts";
import { connectors } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inConnection } from "../schemas.ts";

const dependentsSchema = z.object({ dependents: z.array(dependentSchema), confirm: z.string() });

function dependentsOn(snapshot: Snapshot, id: string): z.infer<typeof dependentsSchema> {
  const found = findDependents(snapshot, ({ connectionId }) => connectionId === id);
  return { dependents: found, confirm: digestOf([id, found]) };
}

export const dependents = orgAction({
  method: "GET",
  path: "/connections/{connection}/dependents",
  summary: "List what is live and depends on a connection",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inConnection)
  .output(dependentsSchema)
  .handler(async ({ context: { services, org }, input }) =>
    dependentsOn(
      await services.snapshots.current(org.id),
      (await getConnection(services.store.db, org.id, input.connection)).id,
    ),
  );

export const archive = personOrgAction({
  method: "POST",
  path: "/connections/{connection}/archive",
  summary: "Archive a connection, for good",
  ability: "configure",
})
  .input(inConnection.extend({ confirm: text(200).optional().describe("From the list of dependents that you saw") }))
  .output(dependentsSchema.omit({ confirm: true }).extend({ archived: z.literal(true) }))
  .handler(({ context, input }) =>
    change(context, async (tx, log, current) => {
      const connection = await getConnection(tx, context.org.id, input.connection);
      const listed = dependentsOn(await current(), connection.id);
      if (input.confirm === undefined ? listed.dependents.length > 0 : input.confirm !== listed.confirm) {
        const what =
          input.confirm === undefined ? "Live resources depend on it" : "The list of what depends on it has changed";
        const message = `Nothing was deleted. ${what}. Read the list, and confirm it to archive anyway. To stop the connection for now, disable it.`;
        throw new CountersignError("has_dependents", message, listed);
      }
      await connectors[connection.kind].erase?.(tx, connection.id);
      await archiveConnection(tx, connection);
      await log("connection.archive", connection.name, { dependents: listed.dependents });
      return { archived: true as const, dependents: listed.dependents };
    }),
  );
