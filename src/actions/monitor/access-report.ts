import { z } from "zod";
import { operationSchema } from "../../connections/operations/view.ts";
import { accessReportCsv, pageAccessReport } from "../../monitor/access-report.ts";
import { followLog } from "../../monitor/follow.ts";
import { CSV_TYPE } from "../../platform/csv.ts";
import { text } from "../../platform/input.ts";
import { time } from "../../platform/time.ts";
import { orgAction } from "../action.ts";
import { inOrg, listOf, paging } from "../schemas.ts";
import { datedName, StreamedFile } from "../streamed-file.ts";

const answerSchema = operationSchema.pick({ approval: true, policyFor: true });

const grantSchema = answerSchema.extend({
  holder: z.string().describe("An agent, functions.NAME or scripts.NAME.STAGE"),
  agents: z.array(z.string()).describe("The agents that reach the operation through this grant"),
  terms: z.array(z.enum(["fixed", "narrow", "rateLimit"])),
  since: time.nullable(),
  lastUsedAt: time.nullable(),
  unused: z.boolean().describe("Held but not used during the last `unusedDays` days"),
});

const rowSchema = operationSchema.pick({ summary: true, money: true, bodyCheck: true }).extend({
  ...answerSchema.shape,
  operation: z.string(),
  class: operationSchema.shape.class.nullable().describe("Null for a function"),
  enabled: z.boolean(),
  state: operationSchema.shape.status,
  grants: z.array(grantSchema),
  lastUsedAt: time.nullable(),
});

const filterSchema = inOrg.extend({
  only: z.enum(["active", "unused"]).optional().describe("active: enabled or held. unused: has an unused grant."),
  search: text(200).optional().describe("Every word must be in the name, the summary or a holder's name"),
});

export const list = orgAction(
  "GET",
  "/access-report",
  "List every operation with its three answers, its holders and its last use",
  { ability: "audit", tokens: ["admin"] },
)
  .input(filterSchema.extend(paging))
  .output(
    listOf(rowSchema).extend({
      unusedDays: z.number(),
      behind: z.boolean().describe("The newest calls are not counted yet"),
    }),
  )
  .handler(async ({ context: { services, org }, input }) => {
    const behind = (await followLog(services, [org])) !== "done";
    return {
      ...(await pageAccessReport(services, org.id, input)),
      behind,
      unusedDays: services.limits.unusedGrantDays,
    };
  });

export const download = orgAction("GET", "/access-report/export", "Export the access report", {
  ability: "audit",
  tokens: ["admin"],
})
  .input(filterSchema.extend({ format: z.enum(["csv"]) }))
  .output(z.file())
  .handler(async ({ context: { services, org }, input }) => {
    await followLog(services, [org]);
    return new StreamedFile(accessReportCsv(services, org.id, input), datedName(org.name, "access", "csv"), CSV_TYPE);
  });
