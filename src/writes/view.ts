// A write as the API shows it: its receipt, and what an approver needs to know before deciding.

import { z } from "zod";
import { whyConnectionIsBlocked } from "../access/index.ts";
import type { Connection } from "../catalog/connections.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { actorOf, type Person, type Principal } from "../identity/principal.ts";
import type { Refusal } from "../platform/errors.ts";
import type { Limits } from "../platform/limits.ts";
import { createPause } from "../platform/pause.ts";
import type { Db } from "../platform/store/store.ts";
import { stepNumberOf, stepsOf } from "./chains/plan.ts";
import { whySourceIsStalled } from "./chains/sources.ts";
import { whyCannotApprove, whyCannotDecide } from "./decide/deciders.ts";
import { findEarlierUnsent } from "./order.ts";
import { receiptOf, receiptSchema } from "./receipt.ts";
import { listDuplicates, repeatedAmong } from "./repeats/duplicates.ts";
import { whyRecordIsUnsettled } from "./repeats/risk.ts";
import { whyCannotRequeue } from "./requeue.ts";
import type { WriteServices } from "./services.ts";
import { loadContents } from "./store/contents.ts";
import type { WriteScope } from "./store/queries.ts";
import { openDependentsOf } from "./store/references.ts";
import { isAwaited } from "./waits.ts";
import { type Status, statusSchema, WAITING, type Write } from "./write.ts";

const barrierSchema = z.object({
  code: z.string(),
  message: z.string(),
  rule: z.string().optional(),
  writeId: z.string().optional(),
});

export const writeSchema = receiptSchema.extend({
  identicalTo: z
    .array(z.object({ writeId: z.string(), status: statusSchema }))
    .optional()
    .describe("Identical writes that are waiting, under way or unknown, or were sent in the last 7 days"),
  needsRepeat: z.boolean().optional().describe("The write is money, and approving it needs `repeat: true`"),
  earlierNotSent: z
    .object({ writeId: z.string(), status: statusSchema })
    .optional()
    .describe("An earlier write of its run that has not been sent"),
  bodyUnchecked: z.boolean().optional().describe("Its body does not meet the description, and the check is relaxed"),
  paused: z.string().optional().describe("Why the write cannot be approved for now"),
  barred: barrierSchema.optional().describe("Why you may not approve the write"),
  cannotRequeue: barrierSchema
    .optional()
    .describe("Only from GET /writes/{id} and in a plan: why you cannot ask for approval again"),
  dependents: z
    .number()
    .optional()
    .describe("Only from GET /writes/{id}: how many waiting writes need a value from it"),
  isAwaited: z.boolean().optional().describe("Only from GET /writes/{id}: a run waits for its outcome"),
  account: z.string().optional().describe("Which account the write reaches, if that is known"),
  plan: z
    .object({ step: z.number(), steps: z.number(), pending: z.number(), url: z.string() })
    .optional()
    .describe("Only from GET /writes/{id}: the write's place among the writes of its run, if there are several"),
});

type ViewServices = Pick<WriteServices, "store" | "limits" | "secrets" | "publicUrl">;

const OPEN: Status[] = ["pending", "approved", "unknown"];

/** The writes that a principal may see. An agent or a `use` token sees only its own. */
export function writesVisibleTo(principal: Principal, orgId: string): WriteScope {
  const seesAll = principal.kind === "person" || principal.scope === "admin";
  return { orgId, callerKey: seesAll ? undefined : callerKeyOf(actorOf(principal)) };
}

function accountReached(connection: Connection | undefined, { target }: Write): string | undefined {
  if (connection?.live.id !== target.endpointId || connection.live.login.accountVersion !== target.accountVersion)
    return undefined;
  return connection.accountCheck ? String(connection.accountCheck.value) : connection.discovery?.account;
}

async function whyCannotAct(db: Db, limits: Limits, snapshot: Snapshot, person: Person, write: Write) {
  if (write.status !== "pending") return OPEN.includes(write.status) && whyCannotDecide(snapshot, person, write);
  return (
    whyCannotApprove(snapshot, limits, person, write) ??
    (await whySourceIsStalled(db, write)) ??
    whyRecordIsUnsettled(db, snapshot, write)
  );
}

export const planUrl = (publicUrl: string, org: string, runId: string): string =>
  `${publicUrl}/orgs/${org}/approvals/plans/${runId}`;

async function placeInPlan({ store, publicUrl }: ViewServices, { name }: Snapshot, { id, runId }: Write) {
  const steps = runId ? await stepsOf(store.db, runId) : [];
  const step = stepNumberOf(steps, id);
  if (!runId || !step || steps.length < 2) return undefined;
  const pending = steps.filter(({ status }) => status === "pending").length;
  return { step, steps: steps.length, pending, url: planUrl(publicUrl, name, runId) };
}

/** What else a decision on this write would affect. */
async function consequencesOf(db: Db, { id, status, hasDependents }: Write) {
  if (!OPEN.includes(status)) return undefined;
  const dependents = hasDependents ? await openDependentsOf(db, id, WAITING) : [];
  return { dependents: dependents.length || undefined, isAwaited: (await isAwaited(db, id)) || undefined };
}

const asBarrier = (refusal: Refusal | false) =>
  refusal ? { ...refusal.data, code: refusal.code, message: refusal.message } : undefined;

interface ViewOptions {
  /** For the write's own page. */
  whole?: boolean;
  /** For the page of its plan. */
  isStep?: boolean;
}

/** Unless `whole` is set, a large input or request is cut short. */
export async function viewOfWrite(
  services: ViewServices,
  snapshot: Snapshot,
  principal: Principal,
  write: Write,
  options?: ViewOptions,
): Promise<z.infer<typeof writeSchema>> {
  const [{ db }, { limits }] = [services.store, services];
  const whole = options?.whole && write.erasedAt === null ? await loadContents(db, services.secrets, write) : undefined;
  const receipt = receiptOf(write, snapshot, services, whole);
  const connection = snapshot.connectionsById.get(write.connectionId);
  const isPending = write.status === "pending";
  const barred = principal.kind === "person" && (await whyCannotAct(db, limits, snapshot, principal, write));
  const offersRequeue = principal.kind === "person" && Boolean(options?.whole || options?.isStep);
  const showsDuplicates = !writesVisibleTo(principal, write.orgId).callerKey && OPEN.includes(write.status);
  const identicalTo = showsDuplicates ? await listDuplicates(db, limits, write) : undefined;
  const earlier = isPending ? await findEarlierUnsent(db, write) : undefined;
  return {
    ...receipt,
    paused: isPending ? whyConnectionIsBlocked(connection, write.caller)?.message : undefined,
    barred: asBarrier(barred),
    cannotRequeue: asBarrier(offersRequeue && (await whyCannotRequeue(services, snapshot, principal, write))),
    account: accountReached(connection, write),
    bodyUnchecked: write.target.isBodyUnchecked,
    identicalTo,
    needsRepeat: isPending ? identicalTo && receipt.money && repeatedAmong(identicalTo).length > 0 : undefined,
    earlierNotSent: earlier && { writeId: earlier.id, status: earlier.status },
    plan: options?.whole ? await placeInPlan(services, snapshot, write) : undefined,
    ...(options?.whole && (await consequencesOf(db, write))),
  };
}

/** The embedded store answers without a turn of the event loop, so a long list must give way to other calls itself. */
export function viewsOfWrites(
  services: ViewServices,
  snapshot: Snapshot,
  principal: Principal,
  writes: Write[],
  options?: ViewOptions,
) {
  const pause = createPause();
  return Array.fromAsync(writes, (write) =>
    pause().then(() => viewOfWrite(services, snapshot, principal, write, options)),
  );
}
