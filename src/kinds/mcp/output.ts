import { asArray, asObject, type JsonObject, parseJson } from "../../platform/json.ts";
import type { Target } from "../target.ts";

const MEDIA_TYPE = /^[\w.+-]{1,100}\/[\w.+-]{1,100}/;

function storeFile(base64: string, mediaType: unknown, { keepFile }: Target) {
  const type = MEDIA_TYPE.exec(String(mediaType))?.[0] ?? "application/octet-stream";
  return keepFile(Buffer.from(base64, "base64"), type, null);
}

/** Replaces the bytes in a content block with a link to a stored file, to keep them out of a model's context. */
async function withoutBytes(block: JsonObject, target: Target): Promise<JsonObject> {
  const { data, ...media } = block;
  if (typeof data === "string") return { ...media, file: await storeFile(data, block.mimeType, target) };
  const { blob, ...resource } = asObject(block.resource);
  if (typeof blob !== "string") return block;
  return { ...block, resource: { ...resource, file: await storeFile(blob, resource.mimeType, target) } };
}

async function rawOutput({ structuredContent, content }: JsonObject, target: Target): Promise<unknown> {
  if (structuredContent !== undefined && structuredContent !== null) return structuredContent;
  const blocks = asArray(content).map(asObject);
  const text = blocks.length === 1 && blocks[0]?.type === "text" ? blocks[0].text : undefined;
  if (typeof text !== "string") return Array.fromAsync(blocks, (block) => withoutBytes(block, target));
  try {
    return parseJson(text, target.limits.jsonDepth);
  } catch (error) {
    if (error instanceof SyntaxError) return text;
    throw error;
  }
}

/**
 * Returns a tool's redacted output: `structuredContent` if present, else a single text block (parsed if it is JSON),
 * else the list of content blocks.
 */
export const toolOutput = async (result: JsonObject, target: Target): Promise<unknown> =>
  target.redact.value(await rawOutput(result, target));
