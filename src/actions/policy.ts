import { z } from "zod";
import { agentsBehind, holdersOf } from "../catalog/holders.ts";
import { type PolicyTerms, policyTermsSchema, setPolicy } from "../catalog/policy.ts";
import { findResource } from "../catalog/resources.ts";
import { classSchema } from "../kinds/connector.ts";
import { invalidInput } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import { everythingIn } from "../runs/holdings.ts";
import { approvalAhead, involvesPolicy } from "../writes/policy.ts";
import { orgAction, personOrgAction } from "./action.ts";
import { change, type OrgContext } from "./change.ts";
import { inOrg, time } from "./schemas.ts";
import { requireUnchanged, seenField } from "./seen.ts";

const PRESET: PolicyTerms = {
  name: "Routine writes",
  classes: ["low", "medium"],
  delaySeconds: 0,
  holders: null,
  dailyCount: null,
};

const policySchema = z.object({ ...policyTermsSchema.shape, version: z.number(), setBy: z.string(), setAt: time });
const standingSchema = z.object({ policy: policySchema.nullable(), preset: policyTermsSchema });
const path = "/policy";

async function standing({ services, org }: OrgContext) {
  return { policy: (await services.snapshots.current(org.id)).policy, preset: PRESET };
}

export const get = orgAction({ method: "GET", path, summary: "Show the policy", ability: "inspect", tokens: ["admin"] })
  .input(inOrg)
  .output(standingSchema)
  .handler(({ context }) => standing(context));

export const set = personOrgAction({
  method: "PUT",
  path,
  summary: "Let some classes of write run without a person",
  ability: "configure",
})
  .input(inOrg.extend({ ...policyTermsSchema.shape, ...seenField }))
  .output(policySchema)
  .handler(({ context, input: { org: _org, seen, ...terms } }) =>
    change(context, async (tx, log, current) => {
      for (const holder of terms.holders ?? [])
        if (!(await findResource(tx, context.org.id, "agent", holder)))
          throw invalidInput([{ path: "holders", message: `${holder} is not an agent here` }]);
      const { policy } = await current();
      // A new version would send back to wait what the old one has approved.
      if (policy && digestOf(policy) === digestOf({ ...policy, ...terms })) return policy;
      requireUnchanged("the policy", seen, { version: policy?.version });
      const setBy = context.principal.name;
      const version = await setPolicy(tx, context.org.id, terms, setBy);
      await log("policy.set", terms.name, { ...terms, version });
      return { ...terms, version, setBy, setAt: Date.now() };
    }),
  );

export const remove = personOrgAction({
  method: "DELETE",
  path,
  summary: "Make every write wait",
  ability: "configure",
})
  .input(inOrg)
  .output(standingSchema)
  .handler(async ({ context }) => {
    await change(context, async (tx, log, current) => {
      const { policy } = await current();
      if (!policy) return;
      await log("policy.remove", policy.name, {
        version: await setPolicy(tx, context.org.id, null, context.principal.name),
      });
    });
    return standing(context);
  });

export const preview = orgAction({
  method: "POST",
  path: `${path}/preview`,
  summary: "List the enabled operations that a policy would let run",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ ...policyTermsSchema.shape, name: policyTermsSchema.shape.name.default(PRESET.name) }))
  .output(
    z.object({
      runs: z.array(
        z.object({
          operation: z.string(),
          summary: z.string(),
          class: classSchema,
          offeredTo: z.array(z.string()).describe("The holders whose calls it would approve, for at least one agent"),
          stillWaitingFor: z
            .array(z.string())
            .describe("The agents that reach it and would go on waiting for a person"),
        }),
      ),
      stillWaiting: z.number().describe("Enabled writes that would go on waiting"),
    }),
  )
  .handler(async ({ context: { services, org }, input: terms }) => {
    const snapshot = await services.snapshots.current(org.id);
    const writes = everythingIn(snapshot).flatMap((held) =>
      held.operation && held.operation.class !== "read" ? held : [],
    );
    const runs = writes.flatMap(({ reference, summary, grant, connection, operation }) => {
      const answerFor = (agents: string[]) => approvalAhead(terms, connection, operation, agents);
      const holders = holdersOf(snapshot, grant);
      const agents = agentsBehind(snapshot, holders);
      const { approval, class: highest } = answerFor(agents);
      if (!involvesPolicy(approval)) return [];
      return {
        operation: reference,
        summary,
        class: highest,
        offeredTo: holders.filter((holder) => involvesPolicy(answerFor(agentsBehind(snapshot, [holder])).approval)),
        stillWaitingFor: agents.filter((agent) => answerFor([agent]).approval === "person"),
      };
    });
    return { runs, stillWaiting: writes.length - runs.length };
  });
