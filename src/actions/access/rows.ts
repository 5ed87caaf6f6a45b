// The access report's rows: every operation and live function, with its three answers and its grants.
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import { FUNCTIONS, functionGrant, type Grant, grantKey } from "../../catalog/grants.ts";
import { agentsBehind, allHolders } from "../../catalog/holders.ts";
import { pageOperations } from "../../catalog/operations.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { DAY_MS } from "../../log/retention.ts";
import { approvalAhead, policyInForce } from "../../writes/policy.ts";
import type { OrgContext } from "../change.ts";
import { operationSchema, operationView } from "../operations/view.ts";
import { time } from "../schemas.ts";
import { ANYONE, keyOfUse, usesIn } from "./uses.ts";

const OPERATIONS_PER_BATCH = 500;

const answerSchema = operationSchema.pick({ approval: true, policyFor: true });
type Answer = z.infer<typeof answerSchema>;

const NOT_REQUIRED: Answer = { approval: "not_required", policyFor: null };

const grantSchema = answerSchema.extend({
  holder: z.string().describe("An agent, functions.NAME or scripts.NAME.STAGE"),
  agents: z.array(z.string()).describe("The agents that reach the operation through this grant"),
  terms: z.array(z.enum(["fixed", "narrow", "rateLimit"])),
  since: time.nullable(),
  lastUsedAt: time.nullable(),
  unused: z.boolean().describe("Held, and not used, for all of the last `unusedDays`"),
});

export const rowSchema = operationSchema.pick({ summary: true, money: true }).extend({
  ...answerSchema.shape,
  operation: z.string(),
  class: operationSchema.shape.class.nullable().describe("Null for a function"),
  enabled: z.boolean(),
  state: operationSchema.shape.status,
  grants: z.array(grantSchema),
  lastUsedAt: time.nullable(),
});
export type Row = z.input<typeof rowSchema>;

async function accessIn({ services: { store, limits } }: OrgContext, snapshot: Snapshot) {
  const uses = await usesIn(store.db, snapshot.orgId);
  const held = allHolders(snapshot).flatMap(({ holder, grants }) => grants.map((grant) => ({ holder, grant })));
  const byOperation = Map.groupBy(held, ({ grant }) => grantKey(grant));
  const staleBefore = Date.now() - limits.unusedGrantDays * DAY_MS;
  return (operation: Grant, answerFor: (agents: string[]) => Answer): Pick<Row, "grants" | "lastUsedAt"> => ({
    lastUsedAt: uses.get(keyOfUse(ANYONE, grantKey(operation)))?.usedAt ?? null,
    grants: (byOperation.get(grantKey(operation)) ?? []).map(({ holder, grant }) => {
      const use = uses.get(keyOfUse(holder, grantKey(grant)));
      const agents = agentsBehind(snapshot, [holder]);
      const { approval, policyFor } = answerFor(agents);
      return {
        holder,
        agents,
        approval,
        policyFor,
        terms: grantSchema.shape.terms.element.options.filter((term) => grant[term]),
        since: use?.since ?? null,
        lastUsedAt: use?.usedAt ?? null,
        unused: use !== undefined && (use.usedAt ?? use.since) < staleBefore,
      };
    }),
  });
}

/** In batches, by connection and then by name, beginning after the row that `after` names. */
export async function* reportRows(context: OrgContext, after = ""): AsyncGenerator<Row[]> {
  const snapshot = await context.services.snapshots.current(context.org.id);
  const accessTo = await accessIn(context, snapshot);
  const [firstSource = "", afterName] = after.split(".");

  for (const source of [...snapshot.connectionsByName.keys(), FUNCTIONS].filter((name) => name >= firstSource).sort()) {
    const connection = snapshot.connectionsByName.get(source);
    let cursor = source === firstSource ? afterName : undefined;
    if (!connection) {
      const names = [...snapshot.functions.keys()].filter((name) => name > (cursor ?? ""));
      yield names.sort().map((name) => ({
        operation: `${FUNCTIONS}.${name}`,
        summary: snapshot.functions.get(name)?.body.description ?? "",
        ...{ class: null, money: false, enabled: true, state: "enabled" as const, ...NOT_REQUIRED },
        ...accessTo(functionGrant(name), () => NOT_REQUIRED),
      }));
      continue;
    }
    do {
      const page = await pageOperations(context.services.store.db, connection.id, {
        limit: OPERATIONS_PER_BATCH,
        cursor,
      });
      yield page.items.map((stored) => {
        const view = operationView(snapshot, connection, stored);
        const answerFor = (agents: string[]) => approvalAhead(policyInForce(snapshot), connection, view, agents);
        return {
          ...view,
          ...accessTo({ connectionId: connection.id, operation: view.name }, answerFor),
          operation: `${source}.${view.name}`,
          state: view.status,
          enabled: view.status === "enabled",
        };
      });
      cursor = page.nextCursor ?? undefined;
      await nextTurn();
    } while (cursor);
  }
}
