// What a model is told when it asks for all of a write: the outcome first, and never the bytes of a file.
import { isDeepStrictEqual } from "node:util";
import { isInlineFile } from "../../kinds/files/inline.ts";
import { type PreparedRequest, planOf } from "../../kinds/requests.ts";
import { appendKey } from "../../platform/field-paths.ts";
import { isObject, type JsonObject, mapValues } from "../../platform/json.ts";
import type { Receipt } from "../../writes/index.ts";

const NO_BYTES = "[Countersign left out the file's bytes.]";
const NO_CONTENTS = "[Countersign left this out, because the write sends a file. See input.]";

/** The parts of the different kinds of request that can carry a file, in whatever encoding. */
const CARRIERS = ["body", "values", "arguments", "argumentsJson"];

/** `places` are the paths of the listed files. A file that is not an object there is a string of its bytes. */
function inputWithoutBytes(value: unknown, places: Set<string>, path = ""): unknown {
  if (isInlineFile(value)) return { ...value, base64: NO_BYTES };
  if (places.has(path)) return NO_BYTES;
  const visit = (member: unknown, key: string | number) => inputWithoutBytes(member, places, appendKey(path, `${key}`));
  return Array.isArray(value) ? value.map(visit) : isObject(value) ? mapValues(value, visit) : value;
}

function requestWithoutBytes(request: PreparedRequest): JsonObject {
  const plan = planOf(request);
  return {
    ...Object.fromEntries(
      Object.entries(request).map(([key, part]) => [key, CARRIERS.includes(key) ? NO_CONTENTS : part]),
    ),
    bodyEncoding: undefined,
    plan: plan && { ...plan, earlier: plan.earlier.map(requestWithoutBytes) },
  };
}

function withoutFileBytes({ input, request, files = [], onlyFilesAbridged }: Receipt) {
  if (!request || (files.length === 0 && !planOf(request)?.files.length)) return undefined;
  return {
    input: inputWithoutBytes(input, new Set(files.map(({ at }) => at))),
    request: requestWithoutBytes(request),
    ...(onlyFilesAbridged && { abridged: undefined, onlyFilesAbridged: undefined }),
  };
}

export function writeInFull(receipt: Receipt): JsonObject {
  const { writeId, status, message, decision, settlement, reason, error, output, attempts, ...details } = receipt;
  const [first, second] = attempts ?? [];
  const repeatsDecision = first && !second && isDeepStrictEqual(first.decision, decision);
  return {
    ...{ writeId, status, message, decision, settlement, reason, error, output },
    ...details,
    ...withoutFileBytes(receipt),
    attempts: repeatsDecision ? [{ ...first, decision: undefined }] : attempts,
  };
}
