import { z } from "zod";
import { openBreaks } from "../../catalog/breaks.ts";
import { getConnection } from "../../catalog/connections.ts";
import { allLive, referenceOf } from "../../catalog/snapshot.ts";
import { breakViewSchema, breakViews } from "../../connections/operations/view.ts";
import { actorOf } from "../../identity/principal.ts";
import { statusOf, verdictSchema } from "../../impact/verdicts.ts";
import { buildOverview, rangeSchema } from "../../log/overview.ts";
import { followLog } from "../../monitor/follow.ts";
import { probeNow } from "../../monitor/probe-now.ts";
import { slug } from "../../platform/input.ts";
import { paginate } from "../../platform/store/page.ts";
import { time } from "../../platform/time.ts";
import { verdictWithTerms } from "../../resources/term-checks.ts";
import { ADMINS_AND_TOKENS, orgAction } from "../action.ts";
import { inOrg, listOf, paging } from "../schemas.ts";

export const resources = orgAction(
  "GET",
  "/monitor/resources",
  "List live agents, functions and scripts with their verdicts, the worst first",
  { ability: "inspect", tokens: ["admin"] },
)
  .input(inOrg.extend({ ...paging, status: verdictSchema.shape.status.optional() }))
  .output(listOf(verdictSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const snapshot = await services.snapshots.current(org.id);
    const all = allLive(snapshot).filter((version) => !input.status || statusOf(snapshot, version) === input.status);
    // Sorting by status puts the worst first, because "broken", "unusable" and "usable" are in alphabetical order.
    const page = paginate(
      all,
      input,
      (version) => `${statusOf(snapshot, version)} ${version.body.kind} ${version.name}`,
    );
    return { ...page, items: page.items.map((version) => verdictWithTerms(snapshot, version)) };
  });

export const breaks = orgAction("GET", "/monitor/breaks", "List the open contract breaks", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend(paging))
  .output(listOf(breakViewSchema.extend({ operation: z.string() })))
  .handler(async ({ context: { services, org }, input }) => {
    const snapshot = await services.snapshots.current(org.id);
    const all = [...snapshot.enabled.values()].flatMap((operation) => {
      const reference = referenceOf(snapshot, { connectionId: operation.connectionId, operation: operation.name });
      return breakViews(reference, openBreaks(operation)).map((view) => ({ ...view, operation: reference }));
    });
    return paginate(all, input, ({ operation, path }) => `${operation} ${path}`.slice(0, 300));
  });

export const check = orgAction(
  "POST",
  "/monitor/check",
  "Probe the reads that live resources depend on, without waiting for the schedule",
  ADMINS_AND_TOKENS,
)
  .input(inOrg.extend({ connection: slug.optional() }))
  .output(z.object({ checked: z.array(z.object({ operation: z.string(), error: z.string().optional() })) }))
  .handler(async ({ context: { services, org, principal }, input }) => {
    const only = input.connection && (await getConnection(services.store.db, org.id, input.connection)).id;
    return { checked: await probeNow(services, actorOf(principal), await services.snapshots.current(org.id), only) };
  });

const count = z.number();
const times = z.object({ count, medianMs: z.number().nullable(), p95Ms: z.number().nullable() });
const figures = z.object({
  calls: z.object({ total: count, succeeded: count, held: count }),
  failures: z.object({ call: count, refusal: count, write: count, run: count }),
  latency: times,
  approval: times,
});

export const overview = orgAction(
  "GET",
  "/monitor/overview",
  "Count calls and failures over time, with latency and time to approval",
  { ability: "audit", tokens: ["admin"] },
)
  .input(
    inOrg.extend({
      range: rangeSchema.default("24h"),
      utcOffset: z.coerce.number<number>().int().min(-12).max(14).default(0).describe("The time zone, in hours"),
    }),
  )
  .output(
    z.object({
      from: time,
      stepHours: z.number(),
      total: figures,
      steps: z.array(figures.extend({ at: time })),
      causes: z.array(
        z.object({
          kind: z.string().describe("call, refusal, write or run"),
          cause: z.string(),
          count,
          subjects: z.array(z.object({ subject: z.string(), count })).describe("Its most frequent subjects"),
        }),
      ),
      behind: z.boolean().describe("The newest entries are not counted yet"),
    }),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const behind = (await followLog(services, [org])) !== "done";
    return { ...(await buildOverview(services.store.db, org.id, input.range, input.utcOffset)), behind };
  });
