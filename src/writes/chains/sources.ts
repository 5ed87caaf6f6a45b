// A reference gets its value only from the stored result of the very write that it names, as that write was when the
// reference was made.
import { findValue, placeOf } from "../../access/index.ts";
import { CountersignError, type Refusal } from "../../platform/errors.ts";
import type { Db } from "../../platform/store/store.ts";
import { sourceUnsentMessage } from "../order.ts";
import type { Locked } from "../services.ts";
import { resultOf } from "../store/attempts.ts";
import { getWrite, type WriteHead } from "../store/queries.ts";
import { findStalledSource } from "../store/references.ts";
import { ENDED_WITHOUT_EFFECT, type StoredReference, type Write } from "../write.ts";
import { stepNumberOf, stepsOf } from "./plan.ts";

export type GivenReference = Pick<StoredReference, "at" | "path" | "writeId">;

type Dependent = Pick<Write, "orgId" | "callerKey" | "runId">;

/** The writes that the references name, by id. A caller can refer only to its own. */
export async function loadSources(db: Db, { orgId, callerKey }: Dependent, references: GivenReference[]) {
  const sources = new Map<string, Write>();
  for (const { writeId } of references)
    if (!sources.has(writeId)) sources.set(writeId, await getWrite(db, { orgId, callerKey }, writeId));
  return sources;
}

/** Ties each reference to its source's digest as it is now, and notes the source's step in the plan. */
export async function bindToSources(
  db: Db,
  write: Dependent,
  given: GivenReference[],
  sources: Map<string, Write>,
): Promise<StoredReference[]> {
  const steps = write.runId ? await stepsOf(db, write.runId) : [];
  return given.map((reference) => ({
    ...reference,
    digest: sources.get(reference.writeId)?.digest ?? "",
    step: stepNumberOf(steps, reference.writeId),
  }));
}

function whyOutputIsGone({ settlement, erasedAt }: Write): string {
  if (settlement) return "a person settled it, so its answer was never seen";
  return erasedAt === null ? "its answer is no longer kept" : "its answer was erased";
}

/** Adds the value to a reference whose source has been sent. Throws if the reference can never have one. */
function lookUp({ secrets }: Pick<Locked, "secrets">, reference: StoredReference, source: Write): StoredReference {
  const { id: writeId, status } = source;
  if (ENDED_WITHOUT_EFFECT.includes(status))
    throw new CountersignError("write_not_sent", sourceUnsentMessage(source), { writeId, status });
  const uses = `${placeOf(reference)} uses a value from the write ${writeId}`;
  if (source.digest !== reference.digest)
    throw new CountersignError("target_changed", `${uses}, which has changed since.`, { writeId });
  if (status !== "sent") return reference;

  const { sealedResult, settlement } = source;
  const found =
    sealedResult === null || settlement ? undefined : findValue(resultOf(secrets, source).output, reference.path);
  if (found && "value" in found) return { ...reference, ...found };
  const why = found ? `its output ${found.lack}` : whyOutputIsGone(source);
  throw new CountersignError("unknown_field", `${uses}. That write was sent, but ${why}.`, { writeId });
}

/** Returns the references, with the values that are known by now. A value that was found earlier stays. */
export const lookUpValues = (
  locked: Pick<Locked, "secrets">,
  references: StoredReference[],
  sources: Map<string, Write>,
) =>
  references.map((reference) => {
    const source = sources.get(reference.writeId);
    return source && reference.value === undefined ? lookUp(locked, reference, source) : reference;
  });

/** A write is approved only together with the writes whose values it uses, or after them. */
export async function whySourceIsStalled(db: Db, write: WriteHead): Promise<Refusal> {
  const source = write.referenceState === "open" && (await findStalledSource(db, write.id));
  if (!source) return undefined;
  const advice =
    source.status === "unknown"
      ? "whose outcome is unknown. Settle that write first."
      : "which has not been approved. Approve that write first, or both together in their plan.";
  const message = `This write uses a value from the write ${source.id}, ${advice}`;
  return new CountersignError("invalid_state", message, { rule: "reference", writeId: source.id });
}
