// The actions that agents, functions and scripts share: listing, versions, tests, and going live.

import { z } from "zod";
import { environmentSchema } from "../../catalog/endpoints.ts";
import {
  draftOf,
  getResource,
  getVersion,
  listResources,
  type Resource,
  versionsBefore,
} from "../../catalog/resources.ts";
import { liveByName, type Snapshot } from "../../catalog/snapshot.ts";
import type { Bodies, ResourceKind, Version } from "../../catalog/versions.ts";
import { actorOf } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { verdictSchema } from "../../impact/verdicts.ts";
import { paginate, toPage } from "../../platform/store/page.ts";
import type { Db } from "../../platform/store/store.ts";
import { time } from "../../platform/time.ts";
import { activateVersion, activationSchema, previewActivation } from "../../resources/activation.ts";
import { resourcesSchema } from "../../resources/grants.ts";
import { limitWarnings } from "../../resources/limit-changes.ts";
import { revertToLive } from "../../resources/save.ts";
import { verdictWithTerms } from "../../resources/term-checks.ts";
import { heldSchema, resourceRow, versionView } from "../../resources/view.ts";
import { testResultSchema, testVersion } from "../../runs/testing.ts";
import { ADMINS, ADMINS_AND_TOKENS, orgAction, personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { inOrg, inResource, listOf, paging, pagingByNumber, wholeNumber } from "../schemas.ts";

const inVersion = inResource.extend({
  version: wholeNumber.optional().describe("Defaults to the draft, or else to the live version"),
});
const summarySchema = z.object({
  name: z.string(),
  liveVersion: z.number().nullable(),
  latestVersion: z.number(),
  draftVersion: z.number().nullable().describe("The saved version that is not live yet, if any"),
});
const rowSchema = summarySchema
  .extend({
    liveResourceCount: z.number(),
    liveScript: z.string().describe("The script that a live agent follows"),
    warningCount: z.number(),
    description: z.string(),
    status: verdictSchema.shape.status,
  })
  .partial()
  .required({ name: true });

const versionSchema = z.object({
  version: z.number(),
  live: z.boolean(),
  resources: resourcesSchema,
  operations: z.array(heldSchema).describe("The current status of each resource"),
  gains: z.array(z.string()).describe("What it could newly call once live, also through scripts and functions"),
  loses: z.array(z.string()),
  lastTest: z
    .object({
      at: time,
      by: z.string(),
      passed: z.boolean(),
      results: z.array(z.object({ name: z.string(), passed: z.boolean(), runId: z.string().nullable() })),
    })
    .nullable(),
  createdBy: z.string(),
  createdAt: time,
});

/**
 * Builds the shared actions for one kind of resource. `ownSchema` and `ownView` add the fields specific to that kind.
 */
export function lifecycleActions<Kind extends ResourceKind, Own extends z.ZodType<object, object>>(
  kind: Kind,
  ownSchema: Own,
  ownView: (snapshot: Snapshot, body: Bodies[Kind]) => z.input<Own>,
) {
  const path = `/${kind}s/{name}` as const;
  const readAction = (to: string, summary: string) =>
    orgAction("GET", `${path}${to}`, summary, { ability: "inspect", tokens: ["admin"] });
  const wholeSchema = z.intersection(versionSchema, ownSchema);
  const wholeView = (snapshot: Snapshot, resource: Resource, version: Version<Kind>) => ({
    ...ownView(snapshot, version.body),
    ...versionView(snapshot, resource, version),
  });

  async function find(
    { services, org }: OrgContext,
    input: { name: string; version?: number | undefined },
    db: Db = services.store.db,
  ) {
    const resource = await getResource(db, org.id, kind, input.name);
    return { resource, version: await getVersion(db, resource, input.version) };
  }
  const snapshotOf = ({ services, org }: OrgContext) => services.snapshots.current(org.id);

  return {
    list: orgAction(
      "GET",
      `/${kind}s`,
      kind === "agent" ? "List agents. A Reader gets only their names." : `List ${kind}s`,
      { ability: kind === "agent" ? "browse" : "inspect", tokens: ["use", "admin"] },
    )
      .input(inOrg.extend(paging))
      .output(listOf(rowSchema))
      .handler(async ({ context, input }) => {
        const snapshot = await snapshotOf(context);
        const all = await listResources(context.services.store.db, context.org.id, kind);
        const page = paginate(all, input, ({ name }) => name);
        const mayInspect = may(context.org.role, "inspect");
        const items = page.items.map((each) => (mayInspect ? resourceRow(snapshot, each) : { name: each.name }));
        return { ...page, items };
      }),

    get: readAction("", `Show one version of the ${kind}`)
      .input(inVersion)
      .output(
        z.intersection(
          summarySchema.extend({
            verdict: verdictSchema.optional().describe("The live version's verdict"),
            limitWarnings: z
              .array(z.string())
              .describe("Terms that are faulty or can be bypassed, also by way of a stage or a function"),
          }),
          wholeSchema,
        ),
      )
      .handler(async ({ context, input }) => {
        const { resource, version } = await find(context, input);
        const snapshot = await snapshotOf(context);
        const live = liveByName(snapshot, kind).get(resource.name);
        return {
          ...resource,
          draftVersion: draftOf(resource),
          ...wholeView(snapshot, resource, version),
          verdict: live && verdictWithTerms(snapshot, live),
          limitWarnings: limitWarnings(snapshot, version),
        };
      }),

    versions: readAction("/versions", `List the ${kind}'s versions, newest first`)
      .input(inResource.extend(pagingByNumber))
      .output(listOf(wholeSchema))
      .handler(async ({ context, input: { name, limit, cursor = Number.POSITIVE_INFINITY } }) => {
        const { db } = context.services.store;
        const resource = await getResource(db, context.org.id, kind, name);
        const rows = await versionsBefore(db, resource, Math.min(cursor, resource.latestVersion + 1), limit + 1);
        const snapshot = await snapshotOf(context);
        return toPage(
          rows.map((row) => wholeView(snapshot, resource, row)),
          limit,
          ({ version }) => version,
        );
      }),

    test: orgAction("POST", `${path}/test`, `Run the ${kind}'s tests`, ADMINS_AND_TOKENS)
      .input(inVersion.extend({ environment: environmentSchema.optional() }))
      .output(
        z.object({
          version: z.number(),
          passed: z.boolean(),
          status: z.enum(["succeeded", "failed"]),
          results: z.array(testResultSchema),
        }),
      )
      .handler(async ({ context, input }) => {
        const { services, principal } = context;
        const { version } = await find(context, input);
        const caller = { actor: actorOf(principal), purpose: "test", environment: input.environment } as const;
        return testVersion({ services, principal, caller, snapshot: await snapshotOf(context) }, version);
      }),

    activation: readAction("/activation", "Show what making a version live would change, and what must be run first")
      .input(inVersion)
      .output(activationSchema)
      .handler(async ({ context, input }) => {
        const { resource, version } = await find(context, input);
        return previewActivation(context.services, await snapshotOf(context), resource, version);
      }),

    activate: personOrgAction("POST", `${path}/activate`, `Make a version of the ${kind} live`, ADMINS)
      .input(
        inResource.extend({
          version: wholeNumber,
          replaces: wholeNumber
            .nullable()
            .optional()
            .describe("The live version that you saw, or null for none. If another is live now, nothing changes."),
        }),
      )
      .output(z.object({ version: z.number(), gains: z.array(z.string()), loses: z.array(z.string()) }))
      .handler(({ context, input }) =>
        change(context, async (tx, log, current) => {
          const { resource, version } = await find(context, input, tx);
          const changed = await activateVersion(tx, await current(), resource, version, input.replaces);
          await log(`${kind}.activate`, resource.name, changed);
          return changed;
        }),
      ),

    discard: orgAction(
      "POST",
      `${path}/discard`,
      `Discard the ${kind}'s draft, so that edits start from the live version again`,
      ADMINS_AND_TOKENS,
    )
      .input(inResource.extend({ version: wholeNumber.optional().describe("The draft that you saw") }))
      .output(z.object({ version: z.number().describe("The live version") }))
      .handler(({ context, input }) =>
        change(context, async (tx, log) =>
          revertToLive(tx, log, await getResource(tx, context.org.id, kind, input.name), input.version),
        ),
      ),
  };
}
