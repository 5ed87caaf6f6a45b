// What a run tells a model of its writes: each one's id and status, one link for all, and once each, whatever else must be
// known of some of them.
import { type JsonObject, mapValues } from "../../platform/json.ts";
import { jsonBytes } from "../../platform/json-text.ts";
import type { Receipt } from "../../writes/index.ts";
import type { RunResult } from "../result.ts";
import { whyNotSent } from "../waiting/outcomes.ts";
import { keepAsNote, type Recipient, roomForDetails } from "./fit.ts";
import { cutText } from "./text-size.ts";
import { isDelayed, REPEATED, warningOf } from "./write.ts";

/** A list of up to this many writes is always whole. A longer one is whole if it has room. */
const ALWAYS_LISTED = 100;
const FIRST_LISTED = 20;
const NAMED_IN_NOTE = 3;
const NOTE_BYTES = 400;
const ALL_NOTES_BYTES = 800;
const MORE_NOTES = "There is more to know of other writes. In run, await writes.get(writeId) gives a write's receipt.";

/** Says what the write's status does not. */
const remarksOn = (receipt: Receipt): string[] =>
  [warningOf(receipt) ?? [], whyNotSent(receipt) ?? [], receipt.notes ?? []].flat();

function nameWrites(some: Receipt[], all: Receipt[]): string {
  const status = some[0]?.status;
  const ids = some.slice(0, NAMED_IN_NOTE).map(({ writeId }) => writeId);
  if (some.length <= NAMED_IN_NOTE) return `${ids.join(", ")} (${status})`;
  if (some.length === all.filter((write) => write.status === status).length) return `Each ${status} write`;
  return `${ids.join(", ")} and ${some.length - ids.length} more (${status})`;
}

/** Writes that have the same remark share one note. Those about an unknown outcome come first, so they are never left out. */
export function notesOn(receipts: Receipt[], repeated: string[] = []): string[] {
  const remarks = receipts
    .toSorted((a, b) => Number(b.status === "unknown") - Number(a.status === "unknown"))
    .flatMap((write) =>
      [...remarksOn(write), ...(repeated.includes(write.writeId) ? [REPEATED] : [])].map((text) => ({ write, text })),
    );
  const notes: string[] = [];
  for (const alike of Map.groupBy(remarks, ({ write, text }) => `${write.status} ${text}`).values()) {
    const writes = alike.map(({ write }) => write);
    const note = `${nameWrites(writes, receipts)}: ${cutText(alike[0]?.text ?? "", NOTE_BYTES)}`;
    if (jsonBytes([...notes, note]) > ALL_NOTES_BYTES) return [...notes, MORE_NOTES];
    notes.push(note);
  }
  return notes;
}

/** The one page on which a person can act on the writes. Pending writes that share no plan are all in the inbox. */
export function linkForWrites({ writes, planUrl }: Pick<RunResult, "writes" | "planUrl">): string | undefined {
  const receipts = writes.filter((write) => write.status !== "prepared");
  const [first, second] = receipts.filter(({ status }) => status === "pending");
  if (second) return planUrl ?? second.approvalUrl.replace(/\/\w+$/, "");
  return (first ?? receipts.find((write) => write.status === "unknown" || isDelayed(write)))?.approvalUrl;
}

export const countByStatus = (writes: { status: string }[]) =>
  mapValues(Object.fromEntries(Map.groupBy(writes, ({ status }) => status)), ({ length }) => length);

type Listed = Pick<RunResult, "runId" | "writes" | "planUrl" | "waitingFor" | "provenance">;

export async function listWrites(recipient: Recipient, run: Listed): Promise<JsonObject> {
  const { runId, writes, waitingFor, provenance } = run;
  const receipts = writes.filter((write) => write.status !== "prepared");
  const notes = notesOn(receipts, provenance?.repeatedWrites ?? []);
  const list = writes.map((write) =>
    write.status === "prepared"
      ? { operation: write.operation, status: write.status }
      : { writeId: write.writeId, status: write.status },
  );
  const about = { approvalUrl: linkForWrites(run), writeNotes: notes.length > 0 ? notes : undefined };
  if (list.length <= ALWAYS_LISTED || jsonBytes(list) <= roomForDetails(recipient))
    return { waitingFor, writes: list, ...about };
  const waited = waitingFor?.writes ?? [];
  const unlisted = waited.length > FIRST_LISTED ? waited.length - FIRST_LISTED : undefined;
  return {
    waitingFor: waitingFor && { writes: waited.slice(0, FIRST_LISTED), more: unlisted },
    writes: list.slice(0, FIRST_LISTED),
    writeCounts: countByStatus(writes),
    allWrites: `writes has only the first ${FIRST_LISTED} of ${list.length}. ${await keepAsNote(recipient, { sources: [], runId }, list)}`,
    ...about,
  };
}
