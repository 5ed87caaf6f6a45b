// The contents of a log entry. An entry never holds a response body or a secret.
import { z } from "zod";
import type { Actor } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";

export const entryKindSchema = z.enum(["call", "write", "run", "change"]);

/** The answers to the gate's three questions. Null means that the call stopped before that question was asked. */
export const answersSchema = z.object({
  enabled: z.enum(["yes", "no"]),
  offered: z.enum(["yes", "no", "skipped"]),
  approved: z.enum(["yes", "waiting", "not_required"]).nullable(),
});
export type Answers = z.infer<typeof answersSchema>;

/** An entry that is about to be appended. */
export interface Entry {
  orgId: string;
  kind: z.infer<typeof entryKindSchema>;
  action: string;
  actor: Actor;
  subject: string;
  outcome: string;
  answers?: Answers | undefined;
  durationMs?: number | undefined;
  runId?: string | null | undefined;
  writeId?: string | undefined;
  detail?: JsonObject | undefined;
  /** When the event happened. The default is the current time. */
  at?: number;
}
