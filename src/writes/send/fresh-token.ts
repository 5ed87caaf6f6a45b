// A write is not sent again after a 401, so it must leave with an OAuth token that works. A token of unknown lifetime,
// such as Salesforce's, is refreshed first. Some servers end the earlier token at a refresh, so writes that are sent
// together share one.
import type { ResolvedConnection } from "../../catalog/resolve.ts";
import type { Outcome, Target } from "../../kinds/target.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { Db } from "../../platform/store/store.ts";
import { holdAccessToken, wasTokenRejected } from "../../upstream/index.ts";
import type { Locked } from "../services.ts";
import type { WriteHead } from "../store/queries.ts";

/** How long one refresh serves writes that were approved together, or that are sent at the same time. */
const SHARED_MS = 10_000;

/** Whether a token of unknown lifetime that arrived at `refreshedAt` may carry this write. */
export async function isRecentEnough(db: Db, write: WriteHead, refreshedAt: number): Promise<boolean> {
  if (refreshedAt < Date.now() - SHARED_MS) return false;
  if (write.decision && refreshedAt > Date.parse(write.decision.at)) return true;
  const beingSent = await db
    .selectFrom("writes")
    .select("caller")
    .where((row) => row.and({ orgId: write.orgId, status: "sending", connectionId: write.connectionId }))
    .execute();
  const environmentOf = ({ caller }: Pick<WriteHead, "caller">) => caller.environment ?? "live";
  return beingSent.some((other) => environmentOf(other) === environmentOf(write));
}

/** Whether the target's OAuth token has been replaced since it was opened, or is being replaced now. */
export async function wasTokenReplaced({ tx, secrets }: Locked, resolved: ResolvedConnection, { credential }: Target) {
  if (!resolved.endpoint.credential?.type.startsWith("oauth2_") || credential?.type !== "bearer") return false;
  return !(await holdAccessToken(tx, secrets, resolved.login, credential.token));
}

/** Replaces the usual advice for a rejected credential, which is to enter a new one. A token is renewed without that. */
export function withTokenAdvice(resolved: ResolvedConnection, outcome: Outcome): Outcome {
  if (outcome.status !== "failed" || !wasTokenRejected(resolved, outcome)) return outcome;
  const message =
    "The system rejected the access token, so nothing was changed. Countersign now asks for a new token. Ask for approval again, unless the connection then needs a sign-in.";
  return { ...outcome, error: new CountersignError(outcome.error.code, message, outcome.error.data) };
}
