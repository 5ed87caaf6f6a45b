import type { Actor } from "../identity/principal.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { appendEntries } from "./entries.ts";

export type LogChange = (action: string, subject: string, detail?: JsonObject) => Promise<void>;

/** Returns a function that logs this actor's changes of configuration, as part of the transaction. */
export const changeLogger =
  (tx: Db, orgId: string, actor: Actor): LogChange =>
  (action, subject, detail) =>
    appendEntries(tx, [{ orgId, kind: "change", action, actor, subject, outcome: "done", detail }]);
