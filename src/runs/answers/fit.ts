// Fits an answer into what a model should be given. A part that is too large is kept, and the answer says so in its place,
// also if the part could not be kept.
import { CountersignError } from "../../platform/errors.ts";
import { asObject, isObject, type JsonObject } from "../../platform/json.ts";
import { jsonBytes, resultBytes } from "../../platform/json-text.ts";
import { publicError } from "../../platform/logger.ts";

import { type Origin, type Owner, storeResult } from "../results/store.ts";
import type { RunServices } from "../services.ts";
import { previewOf } from "./preview.ts";
import { typeOfValue } from "./shape.ts";

/** The model that an answer is for. */
export interface Recipient {
  services: RunServices;
  /** Undefined for a run outside any organization, whose results cannot be kept. */
  owner: Owner | undefined;
  /** The size of the largest output that the model is given. */
  maxBytes: number;
  /** Whether the answer is to code in a script's stage, whose resources a later run holds only if it names the stage's run. */
  isInStage?: boolean;
}

/** An answer whose output was kept stays within this size. */
const KEPT_ANSWER_BYTES = 4000;
const SHAPE_BYTES = 1700;
const PREVIEW_BYTES = 800;
/** A note takes up to this many bytes, so it cannot shorten a smaller part. */
export const NOTE_BYTES = 600;

/** The parts that say what happened or how to go on. Each is bounded where it is made. */
const ALWAYS_SHOWN = ["output", "result", "next", "paging", "stage", "writes", "writeNotes", "waitingFor"];

/** The room for what a model has not asked for by itself, such as a write's request or a long list of writes. */
export const roomForDetails = ({ maxBytes }: Recipient): number => maxBytes / 4;

const inKb = (bytes: number) => `${Math.ceil(bytes / 1024)} KB`;

/** Stores a value, and returns its id or else why there is none. The call has been made, so a failure must not hide its answer. */
async function keep({ services, owner }: Recipient, origin: Origin, value: unknown, bytes: number) {
  if (!owner) return { problem: "The run belongs to no organization." };
  return storeResult(services, owner, origin, value, bytes).then(
    (id) => ({ id }),
    (error) => ({ problem: publicError(error).message }),
  );
}

const whereToGet = ({ isInStage }: Recipient) => (isInStage ? "In run, with the same runId" : "In run");

/** Keeps a value, and returns the text that stands in its place. */
export async function keepAsNote(recipient: Recipient, origin: Origin, value: unknown): Promise<string> {
  const bytes = jsonBytes(value);
  const kept = await keep(recipient, origin, value, bytes);
  const fate =
    "id" in kept
      ? `${whereToGet(recipient)}, await results.get("${kept.id}") gives it.`
      : `It could not be kept. ${kept.problem}`;
  return `[Countersign left out ${inKb(bytes)} here. ${fate} Type: ${typeOfValue(value, 160)}. ${previewOf(value, 200)}]`;
}

async function keepOutput(recipient: Recipient, origin: Origin, { output, next, ...rest }: JsonObject, bytes: number) {
  const kept = await keep(recipient, origin, output, bytes);
  const advice =
    "id" in kept
      ? `The output is too large to show, so it was kept. ${whereToGet(recipient)}, return only what you need of it: const all = await results.get("${kept.id}"). Its type is result.shape. Do not repeat the call.`
      : `The output is too large to show, and could not be kept. ${kept.problem} Read the data again in run, and return only what you need. Do not repeat a write.`;
  const description = { bytes, shape: typeOfValue(output, SHAPE_BYTES), preview: previewOf(output, PREVIEW_BYTES) };
  const result = "id" in kept ? { id: kept.id, ...description } : description;
  return { ...rest, result, next: next ? `${next} ${advice}` : advice };
}

/** Lists the parts that a note may replace. An error keeps its form, and only the large values in it are replaced. */
const partsOf = (holder: JsonObject, skipped: string[] = []): { holder: JsonObject; key: string; bytes: number }[] =>
  Object.entries(holder).flatMap(([key, value]) => {
    if (skipped.includes(key)) return [];
    if ((key !== "error" && key !== "data") || !isObject(value)) return { holder, key, bytes: jsonBytes(value) };
    holder[key] = { ...value };
    return partsOf(asObject(holder[key]));
  });

/** Puts notes in place of the largest parts beside the output, until `excess` bytes are saved. */
async function keepOtherParts(recipient: Recipient, origin: Origin, answer: JsonObject, excess: number) {
  const shortened = { ...answer };
  let left = excess;
  for (const { holder, key, bytes } of partsOf(shortened, ALWAYS_SHOWN).sort((a, b) => b.bytes - a.bytes)) {
    if (left <= 0 || bytes <= NOTE_BYTES) break;
    const note = await keepAsNote(recipient, origin, holder[key]);
    holder[key] = key === "logs" ? [note] : note;
    left -= bytes - jsonBytes(note);
  }
  return shortened;
}

interface FitOptions {
  /** The room for all that is not the output. The default is as much as the output has. */
  otherBytes?: number;
  /** The output as it is to be kept, if the answer has a shorter form of it. */
  wholeOutput?: unknown;
}

/** Returns the answer with `result` in place of a large output, and notes in place of other large parts. */
export async function fitAnswer(
  recipient: Recipient,
  origin: Origin,
  answer: JsonObject,
  { otherBytes = recipient.maxBytes, wholeOutput = answer.output }: FitOptions = {},
): Promise<JsonObject> {
  const room = Math.max(otherBytes, KEPT_ANSWER_BYTES);
  const total = resultBytes(answer);
  if (total <= Math.min(room, recipient.maxBytes)) return answer;
  const shownBytes = jsonBytes(answer.output);
  if (shownBytes <= recipient.maxBytes) return keepOtherParts(recipient, origin, answer, total - shownBytes - room);
  const bytes = wholeOutput === answer.output ? shownBytes : jsonBytes(wholeOutput);
  const withResult = await keepOutput(recipient, origin, { ...answer, output: wholeOutput }, bytes);
  return keepOtherParts(recipient, origin, withResult, jsonBytes(withResult) - KEPT_ANSWER_BYTES);
}

/** Returns the error with notes in place of its large parts, such as the body of a system's refusal. */
export async function fitError(recipient: Recipient, origin: Origin, { code, message, data }: CountersignError) {
  const fitted = await fitAnswer(recipient, origin, { message, data }, { otherBytes: roomForDetails(recipient) });
  return new CountersignError(code, String(fitted.message), asObject(fitted.data));
}
