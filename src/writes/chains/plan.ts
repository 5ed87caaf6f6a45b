// A run's plan is its writes as numbered steps, in the order of its calls. That includes a write of another run which it
// repeated by operation id, and which had not been sent by then.
import type { Db } from "../../platform/store/store.ts";
import type { Write } from "../write.ts";

const MAX_LISTED = 20;

type Step = Pick<Write, "id" | "status">;

/** The first step is number 1. */
export async function stepsOf(db: Db, runId: string): Promise<Step[]> {
  const own = await db.selectFrom("writes").select(["id", "status", "seq"]).where("runId", "=", runId).execute();
  const repeated = await db
    .selectFrom("runRepeats")
    .innerJoin("writes", "writes.id", "runRepeats.writeId")
    .select(["id", "status", "seq", "afterSeq"])
    .where("runRepeats.runId", "=", runId)
    .execute();
  const placed = [
    ...own.map((write) => ({ ...write, place: write.seq })),
    ...repeated.map((write) => ({ ...write, place: write.afterSeq + 0.5 })),
  ];
  return placed.sort((a, b) => a.place - b.place || a.seq - b.seq);
}

export const stepNumberOf = (steps: Pick<Step, "id">[], writeId: string): number | undefined =>
  steps.findIndex(({ id }) => id === writeId) + 1 || undefined;

/** The newest runs in which several writes wait for a person, each with the first of those writes. */
export async function waitingPlans(db: Db, orgId: string) {
  const runs = await db
    .selectFrom("writes")
    .select((row) => [row.fn.countAll<number>().as("pending"), row.fn.min<number>("seq").as("firstSeq")])
    .where("orgId", "=", orgId)
    .where("status", "=", "pending")
    .where("runId", "is not", null)
    .groupBy("runId")
    .having((row) => row.fn.countAll(), ">", 1)
    .orderBy("firstSeq", "desc")
    .limit(MAX_LISTED)
    .execute();
  return Array.fromAsync(runs, async ({ pending, firstSeq }) => {
    const first = db.selectFrom("writes").select(["runId", "caller", "createdAt"]).where("seq", "=", firstSeq);
    return { pending, ...(await first.executeTakeFirstOrThrow()) };
  });
}
