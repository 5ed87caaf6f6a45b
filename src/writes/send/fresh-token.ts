// A write is not sent again after a 401, so it must leave with an OAuth token that works. A token of unknown lifetime,
// such as Salesforce's, is refreshed first. Some servers end the earlier token at a refresh, so writes that are sent
// together share one.
import type { ResolvedConnection } from "../../catalog/resolve.ts";
import type { Target } from "../../kinds/target.ts";
import type { Db } from "../../platform/store/store.ts";
import { holdAccessToken } from "../../upstream/index.ts";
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
