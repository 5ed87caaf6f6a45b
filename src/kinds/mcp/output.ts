import { unescape as percentDecode } from "node:querystring";
import { asArray, asObject, type JsonObject } from "../../platform/json.ts";
import { parseRedacted } from "../../platform/redaction.ts";
import { ANY_BYTES } from "../files/inline.ts";
import type { KeptFile, Success, Target } from "../target.ts";
import { withoutMirrors } from "./mirrors.ts";

const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}/;

function storeFile(base64: string, mediaType: unknown, { keepFile }: Target, name: string | null = null) {
  const type = MEDIA_TYPE.exec(String(mediaType))?.[0] ?? ANY_BYTES;
  return keepFile(Buffer.from(base64, "base64"), type, name);
}

/** A resource has no name of its own, but its URI often ends in one. */
const nameInUri = (uri: unknown) => {
  const name = /\/([^/]{1,255}\.\w{1,10})$/.exec(URL.parse(String(uri))?.pathname ?? "")?.[1];
  return name ? percentDecode(name) : null;
};

/** Replaces the bytes in a content block with a link to a stored file, to keep them out of a model's context. */
async function withoutBytes(block: JsonObject, target: Target): Promise<JsonObject> {
  const { data, ...media } = block;
  if (typeof data === "string") return { ...media, file: await storeFile(data, block.mimeType, target) };
  const { blob, ...resource } = asObject(block.resource);
  if (typeof blob !== "string") return block;
  return {
    ...block,
    resource: { ...resource, file: await storeFile(blob, resource.mimeType, target, nameInUri(resource.uri)) },
  };
}

const storeFiles = (blocks: JsonObject[], target: Target) =>
  Array.fromAsync(blocks, (block) => withoutBytes(block, target));

async function outputOfBlocks(blocks: JsonObject[], target: Target): Promise<unknown> {
  const { redact, limits } = target;
  const text = blocks.length === 1 && blocks[0]?.type === "text" ? blocks[0].text : undefined;
  if (typeof text !== "string") return redact.value(await storeFiles(blocks, target));
  try {
    return parseRedacted(text, limits.jsonDepth, redact).redacted;
  } catch (error) {
    if (error instanceof SyntaxError) return redact.text(text);
    throw error;
  }
}

/**
 * Returns a tool's redacted answer. The output is `structuredContent` if present, else a single text block (parsed if it
 * is JSON), else the list of content blocks. Blocks that add to `structuredContent` are kept as `content`.
 */
async function answerOfResult(result: JsonObject, target: Target): Promise<Pick<Success, "output" | "content">> {
  const { structuredContent: structured = null } = result;
  const { redact, limits } = target;
  const blocks = asArray(result.content).map(asObject);
  if (structured === null) return { output: await outputOfBlocks(blocks, target) };
  const beside = await storeFiles(withoutMirrors(blocks, structured, limits.jsonDepth), target);
  const content = beside.map((block) => asObject(redact.value(block)));
  return { output: redact.value(structured), ...(content.length > 0 && { content }) };
}

/** Returns a tool's answer. If it has just one file, that is also its `file`, as for an API's download. */
export async function toolAnswer(
  result: JsonObject,
  target: Target,
): Promise<Pick<Success, "output" | "content" | "file">> {
  const files: KeptFile[] = [];
  const keepFile: Target["keepFile"] = async (...given) => {
    const file = await target.keepFile(...given);
    files.push(file);
    return file;
  };
  const answer = await answerOfResult(result, { ...target, keepFile });
  return files.length === 1 ? { ...answer, file: files[0] } : answer;
}
