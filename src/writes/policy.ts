// By default every write waits for a person. Only the organization's policy loosens that: never for money, a proof or a
// preview, and never against a person's no. Every other setting can only make a write wait again.
import { z } from "zod";
import type { Connection } from "../catalog/connections.ts";
import { grantKey } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import type { PolicyTerms } from "../catalog/policy.ts";
import { isGeneral } from "../catalog/providers.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { classSchema, type OperationClass } from "../connectors/connector.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { hasRefusedOrUnknownDuplicate } from "./duplicates.ts";
import { countApprovedByPolicy, type WriteHead } from "./queries.ts";
import type { Locked } from "./states.ts";
import { holderOf, type PolicyDecision, type Write } from "./write.ts";

const DAY_SECONDS = 24 * 3600;

export const approvalSchema = z.enum(["not_required", "person", "policy"]);
type Approval = z.infer<typeof approvalSchema>;

type Marks = Pick<Operation, "class"> & Partial<Pick<Operation, "money" | "alwaysAsk">>;

/** Without `holder`, for any that the policy names. */
function approvalOf(
  policy: PolicyTerms | null,
  connection: Pick<Connection, "alwaysAsk">,
  { class: operationClass, money, alwaysAsk }: Marks,
  holder?: string,
): Approval {
  if (operationClass === "read") return "not_required";
  const covered =
    policy?.classes.includes(operationClass) && (holder === undefined || (policy.holders?.includes(holder) ?? true));
  return covered && !money && !alwaysAsk && !connection.alwaysAsk.includes(operationClass) ? "policy" : "person";
}

/**
 * The gate's third question, as far as it can be answered ahead of a call. A general request has a class for each route,
 * so if the policy lets any of them run, the answer says so, with the highest such class.
 */
export function approvalAhead(
  policy: PolicyTerms | null,
  connection: Connection,
  operation: Marks & Pick<Operation, "name">,
  holder?: string,
): { approval: Approval; class: OperationClass } {
  const answerFor = (each: OperationClass) => ({
    approval: approvalOf(policy, connection, { ...operation, class: each }, holder),
    class: each,
  });
  const ofRoutes = isGeneral(connection, operation) ? classSchema.options.map(answerFor) : [];
  return ofRoutes.findLast(({ approval }) => approval === "policy") ?? answerFor(operation.class);
}

export const confirmationOf = (policy: PolicyTerms | null, connection: Connection, holder?: string) =>
  Object.fromEntries(
    classSchema.options.map((each) => [each, approvalOf(policy, connection, { class: each }, holder)]),
  );

/** A waiting write's class and money mark as they are now, which may be stricter than when it was made. */
export function marksNow(snapshot: Snapshot, write: WriteHead): Marks & { money: boolean } {
  const now = snapshot.enabled.get(grantKey({ connectionId: write.connectionId, operation: write.operationName }));
  if (!now) return { class: write.class, money: write.money, alwaysAsk: true };
  const own = now.definition?.classPerCall && !now.money ? write : now;
  // A write that was made stays one, even if a person has since called its operation a read.
  return { class: own.class === "read" ? write.class : own.class, money: own.money, alwaysAsk: now.alwaysAsk };
}

function covers(snapshot: Snapshot, write: WriteHead): boolean {
  const connection = snapshot.connectionsById.get(write.connectionId);
  if (snapshot.paused || !connection || write.caller.purpose !== "call") return false;
  return approvalOf(snapshot.policy, connection, marksNow(snapshot, write), holderOf(write.caller.actor)) === "policy";
}

/** Asked once, as a write is made. So no policy ever reaches a write that was waiting already. */
export async function decideByPolicy({ tx, snapshot }: Locked, write: Write): Promise<PolicyDecision | undefined> {
  const { policy, orgId } = snapshot;
  if (!policy || !covers(snapshot, write) || (await hasRefusedOrUnknownDuplicate(tx, write))) return undefined;
  const { name, version, delaySeconds, dailyCount } = policy;
  if (dailyCount && (await countApprovedByPolicy(tx, orgId, secondsFromNow(-DAY_SECONDS))) >= dailyCount)
    return undefined;
  const [at, sendAt] = [new Date().toISOString(), new Date(secondsFromNow(delaySeconds)).toISOString()];
  return { by: "policy", verdict: "approved", name, version, at, ...(delaySeconds > 0 && { sendAt }) };
}

/** Why a policy's approval no longer holds. The write then waits for a person. */
export function policyLapse(snapshot: Snapshot, write: WriteHead): CountersignError | undefined {
  const { decision } = write;
  if (decision?.by !== "policy" || (snapshot.policy?.version === decision.version && covers(snapshot, write)))
    return undefined;
  return new CountersignError("invalid_state", `The policy ${decision.name} no longer covers it, so a person decides.`);
}

export const isDelayed = ({ decision }: WriteHead): boolean =>
  decision?.by === "policy" && Date.parse(decision.sendAt ?? decision.at) > Date.now();
