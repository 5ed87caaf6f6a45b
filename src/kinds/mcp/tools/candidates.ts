import { asObject, digestOf, type JsonObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import { createPause } from "../../../platform/pause.ts";
import { operationName } from "../../api/description/names.ts";
import { Unsupported } from "../../api/description/references.ts";
import type { Candidate, Definition, OperationClass } from "../../definition.ts";
import type { ToolCall } from "../call.ts";
import { findHeaderMarks } from "./header-marks.ts";
import { createReviewer, type ToolSummary } from "./review.ts";
import { toolInputSchema, toolOutputFields } from "./schemas.ts";

const LABELS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
const SUMMARY_LENGTH = 120;

/** Replaces NULs and unpaired surrogates, which PostgreSQL cannot store. */
export const storable = (text: string): string => text.replaceAll("\0", "\uFFFD").toWellFormed();

const trimmedText = (value: unknown) => (typeof value === "string" ? value.trim() : "");

function summarizeTool(name: string, tool: JsonObject): ToolSummary {
  const annotations = asObject(tool.annotations);
  const given = LABELS.filter((label) => typeof annotations[label] === "boolean");
  return {
    name,
    title: trimmedText(tool.title) || trimmedText(annotations.title),
    description: trimmedText(tool.description),
    labels: Object.fromEntries(given.map((label) => [label, annotations[label] === true])),
    inputSchema: asObject(tool.inputSchema),
  };
}

function proposedClass({ readOnlyHint, destructiveHint }: ToolSummary["labels"]): OperationClass {
  if (readOnlyHint) return "read";
  return destructiveHint === false ? "medium" : "high";
}

function toolDefinition({ name, labels, inputSchema: given }: ToolSummary, tool: JsonObject, { jsonDepth }: Limits) {
  if (asObject(tool.execution).taskSupport === "required")
    throw new Unsupported("It runs only as a task, and Countersign makes only plain calls.");
  const headers = findHeaderMarks(given);
  const { inputSchema, renamed } = toolInputSchema(given, jsonDepth);
  const call: ToolCall = {
    tool: name,
    labels,
    schemaDigest: digestOf(given).slice(0, 32),
    ...(headers.length > 0 && { headers }),
    ...(renamed.length > 0 && { renamed: Object.fromEntries(renamed) }),
  };
  return { inputSchema, outputFields: toolOutputFields(tool.outputSchema, jsonDepth), call } satisfies Definition;
}

function tryDefine(define: () => Definition): Pick<Candidate, "definition" | "unsupported"> {
  try {
    return { definition: define(), unsupported: null };
  } catch (error) {
    if (error instanceof Unsupported) return { definition: null, unsupported: storable(error.message) };
    throw error;
  }
}

/** Turns a server's tools, keyed by name, into candidates with their review findings. */
export function toolCandidates(tools: Map<string, JsonObject>, limits: Limits): Promise<Candidate[]> {
  const all = [...tools].map(([name, tool]) => summarizeTool(name, tool));
  const review = createReviewer(all);
  const pause = createPause();
  return Array.fromAsync(all, async (tool) => {
    await pause();
    const { name, title, description, labels } = tool;
    const [firstSentence = ""] = description.split(/\.\s|\.$|[\r\n]/, 1);
    return {
      // A name with no Latin letters is replaced by one that stays the same in every listing.
      name: operationName(name, "tool", digestOf(name).slice(0, 6)),
      route: storable(name),
      summary: storable((title || firstSentence).slice(0, SUMMARY_LENGTH)),
      description: storable(description),
      class: proposedClass(labels),
      ...tryDefine(() => toolDefinition(tool, tools.get(name) ?? {}, limits)),
      review: review(tool).map(({ code, message }) => ({ code, message: storable(message) })),
    };
  });
}
