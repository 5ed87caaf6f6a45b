// Shortens the receipts that code has returned or printed. A value counts as a receipt only if it has all of a receipt's
// fields and names one of the caller's own writes, with its link and time, so a system's data is never changed. Fields that code
// has added to a receipt, or has changed in it, stay.
import { isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import { hasMembers, parseExact } from "../../platform/numbers.ts";
import { RECEIPT_FIELDS } from "../../platform/receipt-fields.ts";
import { type Receipt, receiptSchema } from "../../writes/index.ts";
import type { RunResult } from "../result.ts";
import { receiptInList, shortReceipt, warningOf } from "./write.ts";
import { linkForWrites } from "./write-list.ts";

/** Up to this many receipts are each shown with their outcomes. Of more, those that the run lists are shown by their ids. */
const FEW_RECEIPTS = 3;

const BY_ID = "Ids stand for receipts.";
const OUTPUTS_LEFT_OUT = "In run, await writes.outcome(id) gives a sent write's output.";

/** Finds a write that the run does not list. */
type FindReceipt = (writeId: string) => Promise<Receipt | undefined>;

type Replace = (receipt: Receipt, copy: JsonObject) => unknown;

function replaceInValue(value: unknown, replace: Replace): unknown {
  if (!hasMembers(value)) return value;
  if (!isObject(value)) return Object.values(value).map((item) => replaceInValue(item, replace));
  const receipt = "digest" in value && "writeId" in value ? receiptSchema.safeParse(value).data : undefined;
  return receipt ? replace(receipt, value) : mapValues(value, (member) => replaceInValue(member, replace));
}

/** Returns the index after the JSON object that begins at `start`, or undefined if the text ends first. */
function endOfObject(text: string, start: number): number | undefined {
  let [depth, isInString] = [0, false];
  for (let at = start; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === '"') isInString = !isInString;
    else if (!isInString && text[at] === "{") depth++;
    else if (!isInString && text[at] === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

function replaceInJson(json: string, replace: Replace): string {
  try {
    const copy = parseExact(json);
    const receipt = receiptSchema.safeParse(copy).data;
    const replaced = receipt ? replace(receipt, copy) : copy;
    return replaced === copy ? json : JSON.stringify(replaced);
  } catch {
    return json;
  }
}

/** `console.log` prints an object as JSON, and a receipt's JSON begins with its id. */
function replaceInLine(line: string, replace: Replace): string {
  let [done, replaced] = [0, ""];
  for (const { index } of line.matchAll(/\{\s*"writeId":\s*"wr_/g)) {
    if (index < done) continue;
    const end = endOfObject(line, index);
    if (!end) break;
    replaced += line.slice(done, index) + replaceInJson(line.slice(index, end), replace);
    done = end;
  }
  return replaced + line.slice(done);
}

/** A write's own fields change with its status, so code's changes can be told only while that is the same. */
function fieldsOfCode(copy: JsonObject, stored: JsonObject): JsonObject {
  const isChanged = (key: string) =>
    copy.status === stored.status && JSON.stringify(copy[key]) !== JSON.stringify(stored[key]);
  return Object.fromEntries(Object.entries(copy).filter(([key]) => !RECEIPT_FIELDS.includes(key) || isChanged(key)));
}

type Shown = Pick<RunResult, "output" | "logs">;

/** Returns the output and logs with short receipts, and what the model must be told about that. */
export async function shortenReceipts(
  { output, logs, writes, provenance }: Shown & Pick<RunResult, "writes" | "provenance">,
  findReceipt: FindReceipt,
): Promise<Shown & { advice?: string | undefined }> {
  const replaceAll = (replace: Replace) => ({
    output: replaceInValue(output, replace),
    logs: logs.map((line) => replaceInLine(line, replace)),
  });
  const found: Receipt[] = [];
  replaceAll((receipt) => found.push(receipt));
  if (found.length === 0) return { output, logs };

  const listed = new Map(writes.flatMap((write) => (write.status === "prepared" ? [] : [[write.writeId, write]])));
  const known = new Map<string, Receipt | undefined>(listed);
  for (const { writeId } of found) if (!known.has(writeId)) known.set(writeId, await findReceipt(writeId));

  const hasLink = linkForWrites({ writes }) !== undefined;
  const advice = new Set<string>();
  const shortened = replaceAll((receipt, copy) => {
    const { writeId, status } = receipt;
    const stored = known.get(writeId);
    if (stored?.createdAt !== receipt.createdAt || stored.approvalUrl !== receipt.approvalUrl) return copy;
    const ofCode = fieldsOfCode(copy, stored);
    const short = shortReceipt(receipt, provenance?.repeatedWrites.includes(writeId) ?? false);
    // A second link beside the run's own could be handed to the user in its place.
    if (found.length <= FEW_RECEIPTS)
      return {
        ...short,
        ...((hasLink || listed.has(writeId)) && { approvalUrl: undefined, message: warningOf(receipt) }),
        ...ofCode,
      };
    // Code has looked up a write that the run does not list, so this is all that the answer says of it.
    if (!listed.has(writeId)) return { ...receiptInList(receipt), ...ofCode };
    advice.add(BY_ID);
    if (status === "sent") advice.add(OUTPUTS_LEFT_OUT);
    return Object.keys(ofCode).length > 0 ? { writeId, ...ofCode } : writeId;
  });
  return { ...shortened, advice: [...advice].join(" ") || undefined };
}
