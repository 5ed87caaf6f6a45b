import { z } from "zod";
import { policyRulesSchema } from "../catalog/policy.ts";
import { actorOf } from "../identity/principal.ts";
import { classSchema } from "../kinds/definition.ts";
import { previewPolicy } from "../monitor/policy-preview.ts";
import { seenField } from "../platform/seen.ts";
import { time } from "../platform/time.ts";
import { changePolicy, POLICY_PRESET, removePolicy } from "../writes/index.ts";
import { ADMINS, orgAction, personOrgAction } from "./action.ts";
import type { OrgContext } from "./change.ts";
import { inOrg } from "./schemas.ts";

const policySchema = z.object({ ...policyRulesSchema.shape, version: z.number(), setBy: z.string(), setAt: time });
const viewSchema = z.object({ policy: policySchema.nullable(), preset: policyRulesSchema });
const path = "/policy";

async function viewPolicy({ services, org }: OrgContext) {
  return { policy: (await services.snapshots.current(org.id)).policy, preset: POLICY_PRESET };
}

export const get = orgAction("GET", path, "Show the policy", { ability: "inspect", tokens: ["admin"] })
  .input(inOrg)
  .output(viewSchema)
  .handler(({ context }) => viewPolicy(context));

export const set = personOrgAction("PUT", path, "Let some classes of write run without a person", ADMINS)
  .input(inOrg.extend({ ...policyRulesSchema.shape, ...seenField }))
  .output(policySchema)
  .handler(({ context: { services, principal, org }, input: { org: _org, seen, ...terms } }) =>
    changePolicy(services, actorOf(principal), org.id, terms, seen),
  );

export const remove = personOrgAction("DELETE", path, "Make every write wait", ADMINS)
  .input(inOrg)
  .output(viewSchema)
  .handler(async ({ context }) => {
    await removePolicy(context.services, actorOf(context.principal), context.org.id);
    return viewPolicy(context);
  });

export const preview = orgAction("POST", `${path}/preview`, "List the enabled operations that a policy would let run", {
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ ...policyRulesSchema.shape, name: policyRulesSchema.shape.name.default(POLICY_PRESET.name) }))
  .output(
    z.object({
      runs: z.array(
        z.object({
          operation: z.string(),
          summary: z.string(),
          class: classSchema,
          offeredTo: z.array(z.string()).describe("Holders whose calls it would approve for at least one agent"),
          stillWaitingFor: z
            .array(z.string())
            .describe("Agents that use the operation and would still wait for a person"),
        }),
      ),
      stillWaiting: z.number().describe("The number of enabled writes that would still wait for a person"),
    }),
  )
  .handler(async ({ context: { services, org }, input }) =>
    previewPolicy(await services.snapshots.current(org.id), input),
  );
