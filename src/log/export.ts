// The formats in which the log is downloaded.

import type { Cell } from "../platform/csv.ts";
import type { LoggedEntry } from "./entries.ts";

/** The columns of the CSV export, by heading. */
export const LOG_COLUMNS: Record<string, (entry: LoggedEntry) => Cell> = {
  Entry: ({ id }) => id,
  Time: ({ at }) => new Date(at).toISOString(),
  Kind: ({ kind }) => kind,
  Action: ({ action }) => action,
  Subject: ({ subject }) => subject,
  Outcome: ({ outcome }) => outcome,
  Actor: ({ actor }) => actor.name,
  "Actor kind": ({ actor }) => actor.kind,
  Email: ({ actor }) => actor.email,
  Token: ({ actor }) => actor.tokenId,
  Enabled: ({ answers }) => answers?.enabled,
  Offered: ({ answers }) => answers?.offered,
  Approved: ({ answers }) => answers?.approved,
  Milliseconds: ({ durationMs }) => durationMs,
  Run: ({ runId }) => runId,
  Write: ({ writeId }) => writeId,
  Detail: ({ detail }) => JSON.stringify(detail),
};

export async function* streamJsonLines(batches: AsyncIterable<LoggedEntry[]>) {
  const lineOf = ({ orgId: _, ...entry }: LoggedEntry) => `${JSON.stringify({ ...entry, at: new Date(entry.at) })}\n`;
  for await (const batch of batches) yield batch.map(lineOf).join("");
}
