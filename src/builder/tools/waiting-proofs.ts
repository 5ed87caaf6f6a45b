// An operation whose proof is under way is not enabled yet. The usual advice for that is to prove it, and a model that
// followed it would ask for a second real write. So the Builder's tools point to the proof instead.
import { referenceSchema } from "../../catalog/grants.ts";
import { isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { handOver } from "../handover.ts";
import { splitReference, type ToolContext, unlessNotFound } from "../tool-context.ts";

const PROOF_STATES: Record<string, string> = {
  pending: "is waiting for a person's approval",
  unknown: "has an unknown outcome, which a person must settle",
};

/** By reference, the end of a sentence that starts with the reference and tells of its proof. */
type WaitingProofs = Map<string, string>;

export async function findWaitingProofs(context: ToolContext, references: string[]): Promise<WaitingProofs> {
  const { client, org } = context;
  const found: WaitingProofs = new Map();
  for (const reference of new Set(references)) {
    if (!referenceSchema.safeParse(reference).success) continue;
    const operation = await unlessNotFound(client.operations.get({ org, ...splitReference(reference) }));
    const proof = operation?.state === "enabled" ? undefined : operation?.waitingProofs[0];
    if (!proof) continue;
    const { url } = handOver(context, { for: "decision", writeId: proof.writeId }).needsPerson;
    const state = PROOF_STATES[proof.status] ?? "is approved and being sent";
    found.set(reference, `is not enabled yet. Its proof ${state} (${url}), so do not prove it again`);
  }
  return found;
}

/** The gate's refusal, which a try or a test repeats. */
const USUAL_ADVICE = /(\w+\.[\w$]+) is not enabled\. Check its name;[^.]*/g;

/** Rewords each message of a tool's answer that gives the usual advice for one of these operations. */
export function withWaitingProofs(proofs: WaitingProofs, answer: JsonObject): JsonObject {
  function reword(value: unknown): unknown {
    if (Array.isArray(value)) return value.map(reword);
    if (typeof value !== "string") return isObject(value) ? mapValues(value, reword) : value;
    return value.replace(USUAL_ADVICE, (usual, name) => (proofs.has(name) ? `${name} ${proofs.get(name)}` : usual));
  }
  return proofs.size > 0 ? mapValues(answer, reword) : answer;
}
