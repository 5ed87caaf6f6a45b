// Stores one person's conversation with the Builder in one organization. A conversation contains samples of responses,
// so it is encrypted and expires as they do. A lease makes sure that only one message is answered at a time; the column
// `turnId` identifies the answer that holds the lease.

import { z } from "zod";
import type { Services } from "../actions/services.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import type { HistoryMessage } from "../platform/models/history.ts";
import type { Db } from "../platform/store/store.ts";
import { stepEntrySchema, textEntrySchema } from "../runs/models/transcript.ts";
import { errorSchema } from "../writes/index.ts";
import { handoverSchema } from "./handover.ts";

export const chatEntrySchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("person"),
    text: z.string(),
    removed: z.boolean().describe("Whether a secret was removed from the text"),
    origins: z.array(z.string()).describe("The origins for which a pasted curl command had a credential"),
  }),
  textEntrySchema,
  stepEntrySchema,
  z.object({ kind: z.literal("handover"), handover: handoverSchema }),
  z.object({ kind: z.literal("problem"), error: errorSchema }),
]);
export type ChatEntry = z.infer<typeof chatEntrySchema>;

/** A conversation in two forms: `entries` are shown to the person, and `messages` are sent to the model. */
export interface Chat {
  entries: ChatEntry[];
  messages: HistoryMessage[];
}

export type ChatOwner = { orgId: string; userId: string };

declare module "../platform/store/store.ts" {
  interface Tables {
    conversations: ChatOwner & { sealed: string | null; turnId: string | null; stopping: boolean; leaseUntil: number };
  }
}

type ChatServices = Pick<Services, "store" | "secrets" | "limits">;

const encryptionContext = ({ orgId, userId }: ChatOwner) => `conversation ${orgId} ${userId}`;

const updateChat = (db: Db, match: ChatOwner & { turnId?: string }) =>
  db.updateTable("conversations").where((row) => row.and(match));

/**
 * Reads a conversation. `busy` means that an answer is in progress, and `interrupted` that its lease expired before it
 * ended.
 */
export async function readChat({ store, secrets }: ChatServices, owner: ChatOwner) {
  const row = await store.db
    .selectFrom("conversations")
    .selectAll()
    .where((each) => each.and(owner))
    .executeTakeFirst();
  const chat = row?.sealed ? secrets.open<Chat>(row.sealed, encryptionContext(owner)) : { entries: [], messages: [] };
  const busy = Boolean(row?.turnId) && (row?.leaseUntil ?? 0) > Date.now();
  return { ...chat, busy, interrupted: Boolean(row?.turnId) && !busy };
}

/** Takes the conversation's lease for a new answer. Throws if another answer is in progress. */
export async function takeChatLease({ store: { db }, limits }: ChatServices, owner: ChatOwner, turnId: string) {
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
    throw new CountersignError("invalid_state", "The Builder is still answering your last message. Wait, or stop it.");
}

/** Extends the lease. Returns false if the person has asked to stop, or the lease is no longer this answer's. */
export async function renewChatLease({ store, limits }: ChatServices, owner: ChatOwner, turnId: string) {
  const { numUpdatedRows } = await updateChat(store.db, { ...owner, turnId })
    .where("stopping", "=", false)
    .set({ leaseUntil: secondsFromNow(limits.leaseGraceSeconds) })
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0;
}

/**
 * Saves the conversation, and with `ends` releases the lease. Does nothing if the conversation was cleared or another
 * answer has taken the lease.
 */
export const saveChat = (services: ChatServices, owner: ChatOwner, turnId: string, chat: Chat, ends = false) =>
  updateChat(services.store.db, { ...owner, turnId })
    .set({ sealed: services.secrets.seal(chat, encryptionContext(owner)), turnId: ends ? null : turnId })
    .execute();

export const requestStop = (db: Db, owner: ChatOwner) => updateChat(db, owner).set({ stopping: true }).execute();

export const clearChat = (db: Db, owner: ChatOwner) =>
  db
    .deleteFrom("conversations")
    .where((row) => row.and(owner))
    .execute();

export const deleteOldConversations = (db: Db, before: number) =>
  db.deleteFrom("conversations").where("leaseUntil", "<", before).execute();
