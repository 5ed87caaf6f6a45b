// The access report. It has a row for every operation and live function, with the gate's three answers and the grants.

import { FUNCTIONS, functionGrant, type Grant, grantKey, termsSchema } from "../catalog/grants.ts";
import { agentsBehind, grantsOf, holdersOf } from "../catalog/holders.ts";
import { pageOperations } from "../catalog/operations.ts";
import { withProviderMarks } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { operationStatus } from "../catalog/status.ts";
import { DAY_MS } from "../log/retention.ts";
import { type Cell, streamCsv } from "../platform/csv.ts";
import { createPause } from "../platform/pause.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import { policyInForce, whoWouldApprove } from "../writes/index.ts";
import type { MonitorServices } from "./follow.ts";
import { ANYONE, grantUseKey, readGrantUses } from "./grant-uses.ts";

const OPERATIONS_PER_BATCH = 200;
const TERMS = termsSchema.keyof().options;

type Answer = Pick<ReturnType<typeof whoWouldApprove>, "approval" | "policyFor">;
const NOT_REQUIRED: Answer = { approval: "not_required", policyFor: null };

/** Returns a function that lists an operation's grants, and says when the operation was last used. */
async function createGrantLister({ store, limits }: MonitorServices, snapshot: Snapshot) {
  const uses = await readGrantUses(store.db, snapshot.orgId);
  const staleBefore = Date.now() - limits.unusedGrantDays * DAY_MS;
  return (operation: Grant, answerFor: (agents: string[]) => Answer) => ({
    lastUsedAt: uses.get(grantUseKey(ANYONE, grantKey(operation)))?.usedAt ?? null,
    grants: grantsOf(snapshot, operation).map(({ holder, grant }) => {
      const use = uses.get(grantUseKey(holder, grantKey(grant)));
      const agents = agentsBehind(snapshot, [holder]);
      const { approval, policyFor } = answerFor(agents);
      return {
        holder,
        agents,
        approval,
        policyFor,
        terms: TERMS.filter((term) => grant[term]),
        since: use?.since ?? null,
        lastUsedAt: use?.usedAt ?? null,
        unused: use !== undefined && (use.usedAt ?? use.since) < staleBefore,
      };
    }),
  });
}

/** Yields the rows in batches, ordered by connection and then by name, starting after the operation named `after`. */
async function* allRows(services: MonitorServices, orgId: string, after = "") {
  const snapshot = await services.snapshots.current(orgId);
  const listGrants = await createGrantLister(services, snapshot);
  const [firstSource = "", afterName] = after.split(".");
  const pause = createPause();

  for (const source of [...snapshot.connectionsByName.keys(), FUNCTIONS].filter((name) => name >= firstSource).sort()) {
    const connection = snapshot.connectionsByName.get(source);
    let cursor = source === firstSource ? afterName : undefined;
    if (!connection) {
      const names = [...snapshot.functions.keys()].filter((name) => name > (cursor ?? ""));
      yield names.sort().map((name) => ({
        operation: `${FUNCTIONS}.${name}`,
        summary: snapshot.functions.get(name)?.body.description ?? "",
        bodyCheck: "strict" as const,
        ...{ class: null, money: false, enabled: true, state: "enabled" as const, ...NOT_REQUIRED },
        ...listGrants(functionGrant(name), () => NOT_REQUIRED),
      }));
      continue;
    }
    do {
      const page = await pageOperations(services.store.db, connection.id, { limit: OPERATIONS_PER_BATCH, cursor });
      yield page.items.map((stored) => {
        const operation = withProviderMarks(connection, stored);
        const grant = { connectionId: connection.id, operation: operation.name };
        const answerFor = (agents: string[]) => whoWouldApprove(policyInForce(snapshot), connection, operation, agents);
        const { approval, policyFor } = answerFor(agentsBehind(snapshot, holdersOf(snapshot, grant)));
        const state = operationStatus(connection, operation);
        const answers = { state, enabled: state === "enabled", approval, policyFor };
        return { ...operation, ...answers, ...listGrants(grant, answerFor), operation: `${source}.${operation.name}` };
      });
      cursor = page.nextCursor ?? undefined;
      await pause();
    } while (cursor);
  }
}

type Row = ReturnType<typeof allRows> extends AsyncGenerator<(infer Each)[]> ? Each : never;

interface ReportFilter {
  only?: "active" | "unused" | undefined;
  search?: string | undefined;
  cursor?: string | undefined;
}

async function* matchingRows(services: MonitorServices, orgId: string, { only, search, cursor }: ReportFilter) {
  const words = search?.toLowerCase().split(/\s+/) ?? [];
  function matches({ operation, summary, enabled, grants }: Row): boolean {
    if (only === "active" && !enabled && grants.length === 0) return false;
    if (only === "unused" && !grants.some(({ unused }) => unused)) return false;
    const texts = [operation, summary, ...grants.flatMap(({ holder, agents }) => [holder, ...agents])];
    return words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
  }
  for await (const rows of allRows(services, orgId, cursor)) yield rows.filter(matches);
}

export async function pageAccessReport(services: MonitorServices, orgId: string, filter: ReportFilter & PageRequest) {
  const found: Row[] = [];
  for await (const rows of matchingRows(services, orgId, filter)) if (found.push(...rows) > filter.limit) break;
  return toPage(found, filter.limit, ({ operation }) => operation);
}

type Line = Row & { grant?: Row["grants"][number] };

const yesOrNo = (answer: unknown) => (answer ? "yes" : "no");
const isoTime = (at: number | null | undefined) => (at ? new Date(at).toISOString() : null);

const COLUMNS: Record<string, (line: Line) => Cell> = {
  Operation: ({ operation }) => operation,
  Summary: ({ summary }) => summary,
  Class: (line) => line.class ?? "function",
  Money: ({ money }) => yesOrNo(money),
  Enabled: ({ enabled }) => yesOrNo(enabled),
  State: ({ state }) => state,
  Offered: ({ grant }) => yesOrNo(grant),
  Approval: (line) => (line.grant ?? line).approval,
  Holder: ({ grant }) => grant?.holder,
  Agents: ({ grant }) => grant?.agents.join(" "),
  Terms: ({ grant }) => grant?.terms.join(" "),
  "Held since": ({ grant }) => isoTime(grant?.since),
  "Grant last used": ({ grant }) => isoTime(grant?.lastUsedAt),
  Unused: ({ grant }) => grant && yesOrNo(grant.unused),
  "Operation last used": ({ lastUsedAt }) => isoTime(lastUsedAt),
  "Policy only for": ({ grant }) => grant?.policyFor?.join(" "),
  "Body check relaxed": ({ bodyCheck }) => yesOrNo(bodyCheck === "relaxed"),
};

/** Yields one CSV line for each grant, and one for each operation that nobody holds. */
async function* csvLines(batches: AsyncIterable<Row[]>): AsyncGenerator<Line[]> {
  for await (const rows of batches)
    yield rows.flatMap((row) => (row.grants.length === 0 ? [row] : row.grants.map((grant) => ({ ...row, grant }))));
}

export const accessReportCsv = (services: MonitorServices, orgId: string, filter: ReportFilter) =>
  streamCsv(csvLines(matchingRows(services, orgId, filter)), COLUMNS);
