import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import { getConnection, updateConnection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { type ListingChanges, MERGED_AT_ONCE, mergeListing } from "../../catalog/listing.ts";
import { markAllTested } from "../../catalog/operations.ts";
import { integrationOf } from "../../catalog/providers.ts";
import { whileLocked } from "../../identity/organizations.ts";
import { type Actor, actorOf } from "../../identity/principal.ts";
import type { DescriptionSource } from "../../kinds/connector.ts";
import { connectors } from "../../kinds/registry.ts";
import { httpUrl } from "../../platform/input.ts";
import type { Db } from "../../platform/store/store.ts";
import { fetchListing } from "../../upstream/discover.ts";
import { asFailure } from "../../upstream/reach.ts";
import { changeAs } from "../../writes/change.ts";
import { orgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { inConnection } from "../schemas.ts";
import type { Services } from "../services.ts";

/**
 * An MCP server is also listed in the background, which may have found a change a moment earlier. So Discover reports
 * every tool that differs from what was proved, and not only what this listing was the first to see.
 */
async function withUnreviewed(db: Db, connectionId: string, changes: ListingChanges): Promise<ListingChanges> {
  const tools = await db
    .selectFrom("operations")
    .select(["name", "state", "listed", "revised"])
    .where("connectionId", "=", connectionId)
    .where("state", "in", ["enabled", "suspended"])
    .execute();
  const including = (found: string[], test: (tool: (typeof tools)[number]) => boolean) => [
    ...new Set([...found, ...tools.filter(test).map(({ name }) => name)]),
  ];
  return {
    added: changes.added,
    changed: including(changes.changed, ({ listed, revised }) => listed && revised !== null),
    removed: including(changes.removed, ({ listed }) => !listed),
    suspended: including(changes.suspended, ({ state }) => state === "suspended"),
  };
}

export async function runDiscover(
  services: Services,
  actor: Actor,
  orgId: string,
  name: string,
  source: DescriptionSource,
  { proves = true } = {},
) {
  const connection = await getConnection(services.store.db, orgId, name);
  const listing = await fetchListing(services, actor, connection, source);
  const { title, url, basePath, account, candidates, warnings } = listing;
  const pinned = connectors[connection.kind].labelsAreHints ?? false;

  async function requireSameLogin(tx: Db) {
    const { live } = await getConnection(tx, orgId, name);
    if (live.id !== connection.live.id || live.login.version !== connection.live.login.version)
      throw changedSinceSeen(name);
  }

  // A long listing is saved in several transactions, with other calls answered in between. Unless it is pinned, it
  // changes no operation that can be called, and one that stops part-way is finished by the next Discover.
  const saved =
    !pinned &&
    candidates.length > MERGED_AT_ONCE &&
    (await mergeListing(connection.id, listing, {
      pinned,
      onProgress: source.onProgress,
      async step(work) {
        await setTimeout();
        return whileLocked(services.store, orgId, { raiseRevision: false }, async (tx) => {
          await requireSameLogin(tx);
          return work(tx);
        });
      },
    }));

  return changeAs(services, actor, orgId, async (tx, log) => {
    await requireSameLogin(tx);
    const changes = saved || (await mergeListing(connection.id, listing, { pinned, step: (work) => work(tx) }));
    const { added, changed, removed, suspended } = changes;
    await updateConnection(tx, connection.id, { discovery: { title, url, basePath, account, at: Date.now() } });
    if (proves && integrationOf(connection)) await markAllTested(tx, connection.id);
    await log("connection.discover", name, {
      url,
      added: added.length,
      changed: changed.length,
      removed: removed.length,
      suspended,
    });
    return {
      title,
      url,
      account,
      found: candidates.length,
      unsupported: candidates.filter(({ unsupported }) => unsupported).length,
      ...(pinned ? await withUnreviewed(tx, connection.id, changes) : changes),
      warnings,
    };
  });
}

/** Asks which account a built-in's new login reaches. After a failure it shows none. Only the first time is it a proof. */
export async function identifyIfDue({ services, org, principal }: OrgContext, name: string): Promise<void> {
  const connection = await getConnection(services.store.db, org.id, name);
  const { discovery, disabled, live } = connection;
  if (
    !integrationOf(connection) ||
    discovery?.account ||
    disabled ||
    !live.credential ||
    live.login.health === "needs_sign_in"
  )
    return;
  await runDiscover(services, actorOf(principal), org.id, name, {}, { proves: !discovery }).catch(asFailure);
}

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
        document: z.string().optional().describe("A description, as JSON or YAML text"),
        files: z
          .record(z.string(), z.string())
          .optional()
          .describe("The files that it refers to, by their paths relative to it"),
      })
      .refine(({ url, document }) => url === undefined || document === undefined, "Give a url or a document, not both"),
  )
  .output(
    z.object({
      title: z.string(),
      url: z.string().nullable(),
      account: z.string().optional().describe("The account that was reached, where the system tells"),
      found: z.number(),
      unsupported: z.number(),
      added: names,
      changed: names,
      removed: names,
      suspended: names,
      warnings: names,
    }),
  )
  .handler(({ context: { services, org, principal, onProgress }, input }) =>
    runDiscover(services, actorOf(principal), org.id, input.connection, { ...input, onProgress }),
  );
