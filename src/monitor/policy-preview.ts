import { agentsBehind, holdersOf } from "../catalog/holders.ts";
import type { PolicyRules } from "../catalog/policy.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { listAllCallable } from "../runs/holdings.ts";
import { involvesPolicy, whoWouldApprove } from "../writes/index.ts";

/**
 * Lists the enabled writes that a policy with these terms would approve, and counts the writes that would still wait.
 */
export function previewPolicy(snapshot: Snapshot, terms: PolicyRules) {
  const writes = listAllCallable(snapshot).flatMap((held) =>
    held.operation && held.operation.class !== "read" ? held : [],
  );
  const runs = writes.flatMap(({ reference, summary, grant, connection, operation }) => {
    const answerFor = (agents: string[]) => whoWouldApprove(terms, connection, operation, agents);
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
}
