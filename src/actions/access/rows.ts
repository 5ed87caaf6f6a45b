// The access report's rows: every operation and live function, with its three answers and its grants.
import { setImmediate as nextTurn } from "node:timers/promises";
import { z } from "zod";
import type { Connection } from "../../catalog/connections.ts";
import { FUNCTIONS, functionGrant, type Grant, grantKey, isFunction } from "../../catalog/grants.ts";
import { allHolders, reachOf } from "../../catalog/holders.ts";
import { type Operation, pageOperations } from "../../catalog/operations.ts";
import { isGeneral } from "../../catalog/providers.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import { accountIsConfirmed } from "../../gate/questions.ts";
import { DAY_MS } from "../../log/retention.ts";
import type { OrgContext } from "../change.ts";
import { operationSchema, operationView } from "../operations/view.ts";
import { time } from "../schemas.ts";
import { ANYONE, keyOfUse, usesIn } from "./uses.ts";

const OPERATIONS_PER_BATCH = 500;

const grantSchema = z.object({
  holder: z.string().describe("An agent, functions.NAME or scripts.NAME.STAGE"),
  agents: z.array(z.string()).describe("The agents that reach the operation through this grant"),
  terms: z.array(z.enum(["fixed", "narrow", "rateLimit"])),
  since: time.nullable(),
  lastUsedAt: time.nullable(),
  unused: z.boolean().describe("Held, and not used, for all of the last `unusedDays`"),
});

export const rowSchema = operationSchema.pick({ summary: true, money: true, approval: true }).extend({
  operation: z.string(),
  class: operationSchema.shape.class.nullable().describe("Null for a function"),
  enabled: z.boolean(),
  state: z.string().describe("The operation's state, or else connection_disabled, reads_only or account_changed"),
  grants: z.array(grantSchema),
  lastUsedAt: time.nullable(),
});
export type Row = z.input<typeof rowSchema>;

function stateOf(connection: Connection, operation: Pick<Operation, "name" | "state" | "class">): string {
  if (operation.state !== "enabled") return operation.state;
  if (connection.disabled) return "connection_disabled";
  if (connection.accessLevel === "read" && operation.class !== "read" && !isGeneral(connection, operation))
    return "reads_only";
  return accountIsConfirmed(connection) ? "account_changed" : "enabled";
}

/** By holder, the agents that it acts for. */
function agentsBehind(snapshot: Snapshot): Map<string, { agent: string }[]> {
  const pairs = [...snapshot.agents.values()].flatMap(({ name: agent, body }) => {
    const stages = snapshot.scripts.get(body.script ?? "")?.body.stages ?? [];
    const functions = [...reachOf(snapshot, body).values()].filter(isFunction);
    return [agent, ...stages.map(({ name }) => `scripts.${body.script}.${name}`), ...functions.map(grantKey)].map(
      (holder) => ({ holder, agent }),
    );
  });
  return Map.groupBy(pairs, ({ holder }) => holder);
}

async function accessIn({ gate: { store, limits } }: OrgContext, snapshot: Snapshot) {
  const uses = await usesIn(store.db, snapshot.orgId);
  const agents = agentsBehind(snapshot);
  const held = allHolders(snapshot).flatMap(({ holder, grants }) => grants.map((grant) => ({ holder, grant })));
  const byOperation = Map.groupBy(held, ({ grant }) => grantKey(grant));
  const staleBefore = Date.now() - limits.unusedGrantDays * DAY_MS;
  return (operation: Grant): Pick<Row, "grants" | "lastUsedAt"> => ({
    lastUsedAt: uses.get(keyOfUse(ANYONE, grantKey(operation)))?.usedAt ?? null,
    grants: (byOperation.get(grantKey(operation)) ?? []).map(({ holder, grant }) => {
      const use = uses.get(keyOfUse(holder, grantKey(grant)));
      return {
        holder,
        agents: agents.get(holder)?.map(({ agent }) => agent) ?? [],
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
  const snapshot = await context.gate.snapshots.current(context.org.id);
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
        ...{ class: null, money: false, enabled: true, state: "enabled", approval: "not_required" as const },
        ...accessTo(functionGrant(name)),
      }));
      continue;
    }
    do {
      const page = await pageOperations(context.gate.store.db, connection.id, { limit: OPERATIONS_PER_BATCH, cursor });
      yield page.items.map((stored) => {
        const view = operationView(snapshot, connection, stored);
        const state = stateOf(connection, view);
        return {
          ...view,
          ...accessTo({ connectionId: connection.id, operation: view.name }),
          operation: `${source}.${view.name}`,
          state,
          enabled: state === "enabled",
        };
      });
      cursor = page.nextCursor ?? undefined;
      await nextTurn();
    } while (cursor);
  }
}
