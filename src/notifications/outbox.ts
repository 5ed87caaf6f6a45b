// The queue of messages to send. A node claims a message with a conditional update that postpones it for the length of
// an attempt. So two nodes never send a message at once, and if a node dies, another node sends it.

import { newId } from "../platform/ids.ts";
import { type Limits, secondsFromNow } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Db } from "../platform/store/store.ts";
import type { Event } from "./events.ts";
import type { NotifierServices } from "./services.ts";

/** What to send, and to whom. The text is written when the message is sent. */
export type Message =
  | { kind: "channel"; orgId: string; channelId: string; events: Event[] }
  | { kind: "member"; orgId: string; userId: string; events: Event[] }
  | { kind: "invitation"; secret: string; from: string }
  | { kind: "password_reset"; email: string }
  | { kind: "address_link"; email: string };

/** The mails about these events that are not queued yet: those to the member `fromUserId` and to all with a later id. */
export interface Mailing {
  kind: "mailing";
  orgId: string;
  events: Event[];
  fromUserId: string;
}

export interface Queued {
  id: string;
  /** Null for mail. */
  channelId: string | null;
  /** The encrypted `Message` or `Mailing`. */
  sealed: string;
  attempts: number;
  createdAt: number;
  dueAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    outbox: Queued;
  }
}

const MAX_DELAY_SECONDS = 3600;

export async function enqueue({ secrets }: { secrets: Secrets }, tx: Db, message: Message | Mailing): Promise<void> {
  const [id, now] = [newId("msg"), Date.now()];
  const channelId = message.kind === "channel" ? message.channelId : null;
  await tx
    .insertInto("outbox")
    .values({ id, channelId, sealed: secrets.seal(message, id), attempts: 0, createdAt: now, dueAt: now })
    .execute();
}

const due = (db: Db) => db.selectFrom("outbox").where("dueAt", "<=", Date.now());

/** Lists the ids of the channels that have a message due. Null stands for mail. */
export const dueLanes = async (db: Db): Promise<(string | null)[]> =>
  (await due(db).select("channelId").distinct().execute()).map(({ channelId }) => channelId);

/** Claims the lane's next due message, if there is one. */
export async function claimNext(
  services: Pick<NotifierServices, "store" | "limits">,
  lane: string | null,
): Promise<Queued | undefined> {
  const { store, limits } = services;
  const next = await due(store.db)
    .select(["id", "attempts"])
    .where("channelId", lane === null ? "is" : "=", lane)
    .orderBy("dueAt")
    .limit(1)
    .executeTakeFirst();
  if (!next) return undefined;
  const taken = await store.db
    .updateTable("outbox")
    .set({ attempts: next.attempts + 1, dueAt: secondsFromNow(limits.upstreamSeconds + limits.leaseGraceSeconds) })
    .where((row) => row.and(next))
    .returningAll()
    .executeTakeFirst();
  return taken ?? claimNext(services, lane);
}

/**
 * Returns the time of the next retry, or undefined if the message is too old. The delay doubles, and a receiver may ask
 * for a longer one.
 */
export function retryTime(limits: Limits, { attempts, createdAt }: Queued, askedSeconds: number): number | undefined {
  const seconds = Math.max(limits.notifyRetrySeconds * 2 ** (attempts - 1), askedSeconds);
  const time = secondsFromNow(Math.min(seconds, MAX_DELAY_SECONDS));
  return time <= createdAt + limits.notifyGiveUpSeconds * 1000 ? time : undefined;
}

/** Postpones a claimed message until `retryAt`, or deletes it if `retryAt` is undefined. */
export async function release(db: Db, { id }: Queued, retryAt: number | undefined): Promise<void> {
  if (retryAt === undefined) await db.deleteFrom("outbox").where("id", "=", id).execute();
  else await db.updateTable("outbox").set({ dueAt: retryAt }).where("id", "=", id).execute();
}
