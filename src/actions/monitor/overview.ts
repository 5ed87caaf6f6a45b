import { z } from "zod";
import { buildOverview, rangeSchema } from "../../log/overview.ts";
import { orgAction } from "../action.ts";
import { inOrg, time } from "../schemas.ts";
import { followLog } from "./follow.ts";

const count = z.number();
const times = z.object({ count, medianMs: z.number().nullable(), p95Ms: z.number().nullable() });
const figures = z.object({
  calls: z.object({ total: count, succeeded: count, held: count }),
  failures: z.object({ call: count, refusal: count, write: count, run: count }),
  latency: times,
  approval: times,
});

export const overview = orgAction({
  method: "GET",
  path: "/monitor/overview",
  summary: "Count calls and failures over time, with latency and time to approval",
  ability: "audit",
  tokens: ["admin"],
})
  .input(
    inOrg.extend({
      range: rangeSchema.default("24h"),
      utcOffset: z.coerce.number<number>().int().min(-12).max(14).default(0).describe("Hours: where days begin"),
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
          subjects: z.array(z.object({ subject: z.string(), count })).describe("Where it happened most"),
        }),
      ),
      behind: z.boolean().describe("The newest entries are not counted yet"),
    }),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const behind = (await followLog(services, [org])) !== "done";
    return { ...(await buildOverview(services.store.db, org.id, input.range, input.utcOffset)), behind };
  });
