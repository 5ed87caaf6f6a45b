// One person's conversation with the Builder in one organization. It holds samples of responses, so it is encrypted and
// expires as they do. One turn at a time holds its lease.

import type { ModelMessage } from "ai";
import { z } from "zod";
import type { Services } from "../actions/services.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import type { Db } from "../platform/store/store.ts";
import { stepEntrySchema, textEntrySchema } from "../runs/models/transcript.ts";
import { errorSchema } from "../writes/write.ts";
import { handoverSchema } from "./handover.ts";

export const chatEntrySchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("person"),
    text: z.string(),
    removed: z.boolean().describe("A secret was taken out of it"),
    origins: z.array(z.string()).describe("Those for which a curl command in it held a credential"),
  }),
  textEntrySchema,
  stepEntrySchema,
  z.object({ kind: z.literal("handover"), handover: handoverSchema }),
  z.object({ kind: z.literal("problem"), error: errorSchema }),
]);
export type ChatEntry = z.infer<typeof chatEntrySchema>;

/** What the person sees, and what the model is told. */
export interface Chat {
  entries: ChatEntry[];
  messages: ModelMessage[];
}

export type Owner = { orgId: string; userId: string };

declare module "../platform/store/store.ts" {
  interface Tables {
    conversations: Owner & { sealed: string | null; turnId: string | null; stopping: boolean; leaseUntil: number };
  }
}

const sealedFor = ({ orgId, userId }: Owner) => `conversation ${orgId} ${userId}`;

const changing = (db: Db, match: Owner & { turnId?: string }) =>
  db.updateTable("conversations").where((row) => row.and(match));

export async function readChat(
  { store, secrets }: Services,
  owner: Owner,
): Promise<Chat & { busy: boolean; cutOff: boolean }> {
  const row = await store.db
    .selectFrom("conversations")
    .selectAll()
    .where((each) => each.and(owner))
    .executeTakeFirst();
  const chat = row?.sealed ? secrets.open<Chat>(row.sealed, sealedFor(owner)) : { entries: [], messages: [] };
  const busy = Boolean(row?.turnId) && (row?.leaseUntil ?? 0) > Date.now();
  return { ...chat, busy, cutOff: Boolean(row?.turnId) && !busy };
}

export async function claimTurn({ store: { db }, limits }: Services, owner: Owner, turnId: string): Promise<void> {
  const lease = { turnId, stopping: false, leaseUntil: secondsFromNow(limits.leaseGraceSeconds) };
  const claimed = await db
    .insertInto("conversations")
    .values({ ...owner, ...lease })
    .onConflict((conflict) =>
      conflict
        .columns(["orgId", "userId"])
        .doUpdateSet(lease)
        .where((row) =>
          row.or([row("conversations.turnId", "is", null), row("conversations.leaseUntil", "<=", Date.now())]),
        ),
    )
    .returning("turnId")
    .executeTakeFirst();
  if (!claimed)
    throw new CountersignError("invalid_state", "The Builder is still at your last message. Wait, or stop it.");
}

export async function renewTurn({ store, limits }: Services, owner: Owner, turnId: string): Promise<boolean> {
  const { numUpdatedRows } = await changing(store.db, { ...owner, turnId })
    .where("stopping", "=", false)
    .set({ leaseUntil: secondsFromNow(limits.leaseGraceSeconds) })
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/** Saves nothing once the conversation has been cleared, or another turn has taken over. */
export const saveChat = ({ store, secrets }: Services, owner: Owner, turnId: string, chat: Chat, ends = false) =>
  changing(store.db, { ...owner, turnId })
    .set({ sealed: secrets.seal(chat, sealedFor(owner)), turnId: ends ? null : turnId })
    .execute();

export const stopTurn = (db: Db, owner: Owner) => changing(db, owner).set({ stopping: true }).execute();

export const clearChat = (db: Db, owner: Owner) =>
  db
    .deleteFrom("conversations")
    .where((row) => row.and(owner))
    .execute();

export const forgetOldConversations = (db: Db, before: number) =>
  db.deleteFrom("conversations").where("leaseUntil", "<", before).execute();
