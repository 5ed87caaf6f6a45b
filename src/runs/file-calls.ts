// Answers `files.text`, `files.base64` and `files.create` in sandboxed code. They reach no outside system, and only the
// files of the run's own caller.
import { z } from "zod";
import { countedBytesOf, type FileOwner, storeFile } from "../files/files.ts";
import { loadGivenFiles } from "../files/given.ts";
import { readFileText } from "../files/text.ts";
import { callerKeyOf } from "../identity/actors.ts";
import { encodeText } from "../kinds/api/text-body.ts";
import { HOW_TO_GET_A_HANDLE, type StoredFile, toInlineFile } from "../kinds/files/handles.ts";
import { ANY_BYTES, decodeFile, isInlineFile } from "../kinds/files/inline.ts";
import { CountersignError, invalidField } from "../platform/errors.ts";
import { parseInput, text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { megabytes } from "../platform/limits.ts";
import type { Site } from "../sandbox/sandbox.ts";
import type { Execution } from "./execution.ts";
import { logOnce } from "./operation-call.ts";
import { waitForRoom } from "./room.ts";

export const FILE_CALLS = ["files.text", "files.base64", "files.create"];

const ownerOf = ({ snapshot, caller }: Execution): FileOwner => ({
  orgId: snapshot.orgId,
  callerKey: callerKeyOf(caller.actor),
});

async function openGiven(execution: Execution, { file: given, isPromise }: JsonObject): Promise<StoredFile> {
  const { services } = execution;
  const inline = toInlineFile(
    given,
    "file",
    await loadGivenFiles(services.store.db, services, ownerOf(execution), given),
  );
  if (isInlineFile(inline)) {
    const { bytes, filename = null, contentType = ANY_BYTES } = decodeFile(inline, "file");
    return { bytes, contentType, name: filename };
  }
  if (isPromise) throw invalidField("file", "is a promise. Await the read first");
  const ofString = typeof given === "string" ? "A read that gave a string has given the text already. " : "";
  throw invalidField(
    "file",
    `must be a file that a read or files.create gave: {url, contentType, size, name}. ${ofString}${HOW_TO_GET_A_HANDLE}`,
  );
}

async function readText(execution: Execution, file: StoredFile): Promise<string> {
  const { text, warnings } = await readFileText(file, execution.services.limits);
  for (const warning of warnings) logOnce(execution, `files.text of ${file.name ?? "a file"}: ${warning}`);
  return text;
}

/** A text that came with no sign of being a file is stored only when code asks for its page. */
export const keepText = (execution: Execution, text: string) =>
  storeFile(
    execution.services,
    ownerOf(execution),
    { bytes: Buffer.from(text), contentType: "text/plain", name: null },
    "system",
  );

const newFileSchema = z
  .strictObject({
    name: text(255).min(1),
    contentType: text(200).optional(),
    text: z.string().optional(),
    base64: z.string().optional(),
  })
  .refine((given) => (given.text === undefined) !== (given.base64 === undefined), "needs either text or base64");

const createdBytes = new WeakMap<Execution, number>();

async function create(execution: Execution, input: JsonObject) {
  const { services } = execution;
  const { name, contentType: declared, text, base64 = "" } = parseInput(newFileSchema, input);
  const decoded = decodeFile({ base64, contentType: declared }, "file");
  const { detectMimeType } = await import("nodemailer/lib/mime-funcs");
  const contentType = decoded.contentType ?? detectMimeType(name);
  const file = { name, contentType, bytes: text === undefined ? decoded.bytes : encodeText(text, contentType, "text") };
  const total = (createdBytes.get(execution) ?? 0) + countedBytesOf(file);
  const { runFilesMb } = services.limits;
  if (total > megabytes(runFilesMb))
    throw new CountersignError("limit_exceeded", `The files that one run creates may total ${runFilesMb} MB.`);
  createdBytes.set(execution, total);
  return storeFile(services, ownerOf(execution), file, "code");
}

async function read(execution: Execution, name: string, input: JsonObject): Promise<string> {
  const file = await openGiven(execution, input);
  const answer = name === "files.text" ? await readText(execution, file) : file.bytes.toString("base64");
  await waitForRoom(execution, answer.length);
  return answer;
}

export async function answerFileCall(execution: Execution, name: string, input: JsonObject, site: Site) {
  if (site.references?.length)
    throw invalidField(
      "file",
      "has a reference, which only a write takes. Get the value with await writes.outcome(write)",
    );
  return execution.enqueue<unknown>("file", site, () =>
    name === "files.create" ? create(execution, input) : read(execution, name, input),
  );
}
