// By default every write waits for a person. Only the organization's policy loosens that: never for money, a proof or a
// preview, and never for a write that a person has refused. Every other setting can only make more writes wait.

import { z } from "zod";
import { holderOf, rulesFor } from "../access/index.ts";
import type { Connection } from "../catalog/connections.ts";
import { grantKey } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import type { PolicyRules } from "../catalog/policy.ts";
import { isGeneralRequest } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { classSchema, type OperationClass } from "../kinds/definition.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { hasRefusedOrUnknownDuplicate } from "./repeats/duplicates.ts";
import type { Locked } from "./services.ts";
import { countApprovedByPolicy, type WriteHead } from "./store/queries.ts";
import type { PolicyDecision } from "./write.ts";

const DAY_SECONDS = 24 * 3600;

/** `mixed` means that the policy approves for some of the agents in question, and a person for the others. */
export const approvalSchema = z.enum(["not_required", "person", "policy", "mixed"]);
type Approval = z.infer<typeof approvalSchema>;

export const policyForSchema = z
  .array(z.string())
  .nullable()
  .describe(
    "The agents whose calls the policy approves, if it is only for some. A person approves those of any other.",
  );

type Marks = Pick<Operation, "class"> & Partial<Pick<Operation, "money" | "alwaysAsk">>;

/** A policy approves nothing while its organization is paused. */
export const policyInForce = ({ policy, paused }: Pick<Snapshot, "policy" | "paused">) => (paused ? null : policy);

/** Who approves a write of these agents. The gate and every screen get their answer here. */
function approvalOf(
  policy: PolicyRules | null,
  connection: Pick<Connection, "alwaysAsk">,
  { class: operationClass, money, alwaysAsk }: Marks,
  agents: string[],
): { approval: Approval; policyFor: string[] | null } {
  if (operationClass === "read") return { approval: "not_required", policyFor: null };
  const alwaysWaits = money || alwaysAsk || connection.alwaysAsk.includes(operationClass);
  if (alwaysWaits || !policy?.classes.includes(operationClass)) return { approval: "person", policyFor: null };
  const { holders } = policy;
  if (!holders) return { approval: "policy", policyFor: null };
  const policyFor = agents.filter((agent) => holders.includes(agent));
  if (policyFor.length === 0) return { approval: "person", policyFor: null };
  return { approval: policyFor.length === agents.length ? "policy" : "mixed", policyFor };
}

/**
 * Who would approve a call of this operation by these agents. A built-in's general request has a class for each route. If the
 * policy would approve any of those classes, the answer says so, with the highest such class.
 */
export function whoWouldApprove(
  policy: PolicyRules | null,
  connection: Connection,
  operation: Marks & Pick<Operation, "name">,
  agents: string[],
) {
  const answerFor = (each: OperationClass) => ({
    ...approvalOf(policy, connection, { ...operation, class: each }, agents),
    class: each,
  });
  const ofRoutes = isGeneralRequest(connection, operation) ? classSchema.options.map(answerFor) : [];
  return ofRoutes.findLast(({ approval }) => involvesPolicy(approval)) ?? answerFor(operation.class);
}

export const involvesPolicy = (approval: Approval): boolean => approval === "policy" || approval === "mixed";

/** No agent has this name, so it stands for all that a policy does not name. */
const ANY_OTHER_AGENT = "";

/** Who approves each class on a connection: for one agent, or else for all that there are or will be. */
export function approverByClass(policy: PolicyRules | null, connection: Connection, agent?: string) {
  const agents = agent === undefined ? [...(policy?.holders ?? []), ANY_OTHER_AGENT] : [agent];
  return Object.fromEntries(
    classSchema.options.map((each) => [each, approvalOf(policy, connection, { class: each }, agents).approval]),
  );
}

/** A waiting write's class and money mark as they are now, which may be stricter than when it was made. */
export function currentMarks(snapshot: Snapshot, write: WriteHead): Marks & { money: boolean } {
  const now = snapshot.enabled.get(grantKey({ connectionId: write.connectionId, operation: write.operationName }));
  if (!now) return { class: write.class, money: write.money, alwaysAsk: true };
  // A general request keeps the class of its own route, unless the whole operation has been marked as money.
  const own = now.definition?.classPerCall && !now.money ? write : now;
  // A write that was made stays one, even if a person has since called its operation a read.
  return { class: own.class === "read" ? write.class : own.class, money: own.money, alwaysAsk: now.alwaysAsk };
}

function policyCovers(snapshot: Snapshot, write: WriteHead): boolean {
  const connection = snapshot.connectionsById.get(write.connectionId);
  if (!connection || !rulesFor(write.caller).isRealWork) return false;
  const agents = [holderOf(write.caller.actor)];
  return approvalOf(policyInForce(snapshot), connection, currentMarks(snapshot, write), agents).approval === "policy";
}

/** Returns the policy's approval, if it gives one. Only the policy under which a write was made is asked about it. */
export async function decideByPolicy({ tx, snapshot }: Locked, write: WriteHead): Promise<PolicyDecision | undefined> {
  const { policy, orgId } = snapshot;
  if (!policy || !policyCovers(snapshot, write) || (await hasRefusedOrUnknownDuplicate(tx, write))) return undefined;
  const { name, version, delaySeconds, dailyCount } = policy;
  if (dailyCount && (await countApprovedByPolicy(tx, orgId, secondsFromNow(-DAY_SECONDS))) >= dailyCount)
    return undefined;
  const [at, sendAt] = [new Date().toISOString(), new Date(secondsFromNow(delaySeconds)).toISOString()];
  return { by: "policy", verdict: "approved", name, version, at, ...(delaySeconds > 0 && { sendAt }) };
}

/** What a write's move to `approved` stores and logs, when the policy approves it. */
export const approvalByPolicy = ({ digest }: WriteHead, decision: PolicyDecision) => ({
  changes: { decision, batchId: newId("batch"), policyAt: Date.now() },
  deadline: decision.sendAt ? Date.parse(decision.sendAt) : undefined,
  detail: { digest, policy: decision.name, policyVersion: decision.version },
});

/** Why a policy's approval no longer holds. The write then waits for a person. */
export function whyPolicyLapsed(snapshot: Snapshot, write: WriteHead): CountersignError | undefined {
  const { decision } = write;
  if (decision?.by !== "policy" || (snapshot.policy?.version === decision.version && policyCovers(snapshot, write)))
    return undefined;
  return new CountersignError(
    "invalid_state",
    `The policy ${decision.name} no longer covers this write, so a person decides.`,
  );
}

/** Whether a policy has approved the write, and its delay has not passed yet. */
export const isDelayed = ({ decision }: WriteHead): boolean =>
  decision?.by === "policy" && Date.parse(decision.sendAt ?? decision.at) > Date.now();
