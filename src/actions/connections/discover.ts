import { z } from "zod";
import { getConnection, updateConnection } from "../../catalog/connections.ts";
import { mergeListing } from "../../catalog/listing.ts";
import { fetchListing } from "../../gate/discover.ts";
import { actorOf } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { httpUrl } from "../../platform/input.ts";
import { orgAction } from "../action.ts";
import { change } from "../change.ts";
import { inConnection } from "../schemas.ts";

const names = z.array(z.string());

export const discover = orgAction({
  method: "POST",
  path: "/connections/{connection}/discover",
  summary: "List what the system offers, as candidates",
  ability: "configure",
  tokens: ["admin"],
})
  .input(
    inConnection
      .extend({
        url: httpUrl.optional(),
        document: z.string().optional().describe("An OpenAPI description, as JSON or YAML text"),
      })
      .refine(({ url, document }) => url === undefined || document === undefined, "Give a url or a document, not both"),
  )
  .output(
    z.object({
      title: z.string(),
      url: z.string().nullable(),
      found: z.number(),
      unsupported: z.number(),
      added: names,
      changed: names,
      removed: names,
      warnings: names,
    }),
  )
  .handler(async ({ context, input }) => {
    const { gate, org, principal } = context;
    const connection = await getConnection(gate.store.db, org.id, input.connection);
    const listing = await fetchListing(gate, actorOf(principal), connection, input);
    const { title, url, basePath, candidates, warnings } = listing;

    return change(context, async (tx, log) => {
      const now = await getConnection(tx, org.id, input.connection);
      if (now.id !== connection.id || now.address !== connection.address) {
        throw new CountersignError(
          "target_changed",
          "The connection changed while its description was being read. Run Discover again.",
        );
      }
      const { added, changed, removed } = await mergeListing(tx, connection.id, listing);
      await updateConnection(tx, connection.id, { discovery: { title, url, basePath, at: Date.now() } });
      await log("connection.discover", connection.name, {
        url,
        added: added.length,
        changed: changed.length,
        removed: removed.length,
      });
      const unsupported = candidates.filter((candidate) => candidate.unsupported).length;
      return { title, url, found: candidates.length, unsupported, added, changed, removed, warnings };
    });
  });
