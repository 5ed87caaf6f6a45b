// A reduced copy of what a write's proof returned is kept, so that tests can use it in place of the write's output. It is
// stored among the operation's samples, so whatever erases those erases it too. Unlike them it does not expire, because a
// test that passes should go on passing. So an organization that keeps no responses, or erases its writes, gets no copy.
import { readProofInput } from "../catalog/proof-input.ts";
import { getOrganization, whileLocked } from "../identity/organizations.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import { reduced } from "./reduced.ts";
import type { Observation, WatchServices } from "./watch/observation.ts";

interface ProofOutput {
  /** The version of the operation that was proved. */
  version: number;
  output: unknown;
}

/** Replaces the copy that an earlier proof of the operation left. */
export function keepProofOutput(
  { store, secrets }: WatchServices,
  { orgId, operation, input }: Observation,
  output: unknown,
): Promise<void> {
  const { id, version } = operation;
  // A write that was sent is observed without its input, which its proof has stored by then.
  const given = [input, readProofInput(secrets, operation)];
  const copy: ProofOutput = { version, output: reduced(output, given) };
  const sealed = secrets.seal(copy, id);
  const key = { operationId: id, outcome: "proof" } as const;
  return whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    await tx
      .deleteFrom("samples")
      .where((row) => row.and(key))
      .execute();
    const { keepsResponses, eraseWritesAfterDays } = await getOrganization(tx, orgId);
    const stillExists = await tx.selectFrom("operations").select("id").where("id", "=", id).executeTakeFirst();
    if (!stillExists || !keepsResponses || eraseWritesAfterDays !== null) return;
    await tx
      .insertInto("samples")
      .values({ ...key, at: Date.now(), sealed })
      .execute();
  });
}

export async function readProofOutput(db: Db, secrets: Secrets, operationId: string): Promise<ProofOutput | undefined> {
  const row = await db
    .selectFrom("samples")
    .select("sealed")
    .where((each) => each.and({ operationId, outcome: "proof" }))
    .executeTakeFirst();
  return row && secrets.open<ProofOutput>(row.sealed, operationId);
}
