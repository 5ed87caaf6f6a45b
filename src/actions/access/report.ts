import { z } from "zod";
import { type Cell, CSV_TYPE, csvOf } from "../../platform/csv.ts";
import { text } from "../../platform/input.ts";
import { toPage } from "../../platform/store/page.ts";
import { orgAction } from "../action.ts";
import type { OrgContext } from "../change.ts";
import { followLog } from "../monitor/follow.ts";
import { inOrg, listOf, paging } from "../schemas.ts";
import { datedName, StreamedFile } from "../streamed-file.ts";
import { type Row, reportRows, rowSchema } from "./rows.ts";

const filterSchema = inOrg.extend({
  only: z.enum(["active", "unused"]).optional().describe("Rows that are enabled or held; rows with an unused grant"),
  search: text(200).optional().describe("Words that are each in the name, the summary or a holder"),
});

async function* matchingRows(context: OrgContext, { only, search }: z.infer<typeof filterSchema>, after?: string) {
  const words = search?.toLowerCase().split(/\s+/) ?? [];
  function matches({ operation, summary, enabled, grants }: Row): boolean {
    if (only === "active" && !enabled && grants.length === 0) return false;
    if (only === "unused" && !grants.some(({ unused }) => unused)) return false;
    const all = [operation, summary, ...grants.flatMap(({ holder, agents }) => [holder, ...agents])];
    return words.every((word) => all.some((one) => one.toLowerCase().includes(word)));
  }
  for await (const rows of reportRows(context, after)) yield rows.filter(matches);
}

export const list = orgAction({
  method: "GET",
  path: "/access-report",
  summary: "List every operation with its three answers, its holders and its last use",
  ability: "audit",
  tokens: ["admin"],
})
  .input(filterSchema.extend(paging))
  .output(
    listOf(rowSchema).extend({
      unusedDays: z.number(),
      behind: z.boolean().describe("The newest calls are not counted yet"),
    }),
  )
  .handler(async ({ context, input }) => {
    const behind = (await followLog(context.services, [context.org])) !== "done";
    const found: Row[] = [];
    for await (const rows of matchingRows(context, input, input.cursor)) if (found.push(...rows) > input.limit) break;
    const page = toPage(found, input.limit, ({ operation }) => operation);
    return { ...page, behind, unusedDays: context.services.limits.unusedGrantDays };
  });

type Line = Row & { grant?: Row["grants"][number] };

const yesOrNo = (answer: unknown) => (answer ? "yes" : "no");
const timeOf = (at: number | null | undefined) => (at ? new Date(at).toISOString() : null);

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
  "Held since": ({ grant }) => timeOf(grant?.since),
  "Grant last used": ({ grant }) => timeOf(grant?.lastUsedAt),
  Unused: ({ grant }) => grant && yesOrNo(grant.unused),
  "Operation last used": ({ lastUsedAt }) => timeOf(lastUsedAt),
  "Policy only for": ({ grant }) => grant?.policyFor?.join(" "),
};

/** One for each grant, and one for an operation that nobody holds. */
async function* linesOf(batches: AsyncIterable<Row[]>): AsyncGenerator<Line[]> {
  for await (const rows of batches)
    yield rows.flatMap((row) => (row.grants.length === 0 ? [row] : row.grants.map((grant) => ({ ...row, grant }))));
}

export const download = orgAction({
  method: "GET",
  path: "/access-report/export",
  summary: "Export the access report",
  ability: "audit",
  tokens: ["admin"],
})
  .input(filterSchema.extend({ format: z.enum(["csv"]) }))
  .output(z.file())
  .handler(async ({ context, input }) => {
    await followLog(context.services, [context.org]);
    const name = datedName(context.org.name, "access", input.format);
    return new StreamedFile(csvOf(linesOf(matchingRows(context, input)), COLUMNS), name, CSV_TYPE);
  });
