import { setImmediate as letOthersRun } from "node:timers/promises";
import { asObject, digestOf, type JsonObject } from "../../../platform/json.ts";
import type { Limits } from "../../../platform/limits.ts";
import { operationName } from "../../api/description/names.ts";
import { Unsupported } from "../../api/description/references.ts";
import type { Candidate, Definition, OperationClass } from "../../connector.ts";
import type { ToolCall } from "../call.ts";
import { headerMarksOf } from "./header-marks.ts";
import { type Reviewed, reviewerOf } from "./review.ts";
import { inputOf, outputFieldsOf } from "./schemas.ts";

const LABELS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
const SUMMARY_LENGTH = 120;

/** PostgreSQL stores neither a NUL nor half a surrogate pair. */
export const storable = (text: string): string => text.replaceAll("\0", "\uFFFD").toWellFormed();

const textOf = (value: unknown) => (typeof value === "string" ? value.trim() : "");

function reviewed(name: string, tool: JsonObject): Reviewed {
  const annotations = asObject(tool.annotations);
  const given = LABELS.filter((label) => typeof annotations[label] === "boolean");
  return {
    name,
    title: textOf(tool.title) || textOf(annotations.title),
    description: textOf(tool.description),
    labels: Object.fromEntries(given.map((label) => [label, annotations[label] === true])),
    inputSchema: asObject(tool.inputSchema),
  };
}

function classOf({ readOnlyHint, destructiveHint }: Reviewed["labels"]): OperationClass {
  if (readOnlyHint) return "read";
  return destructiveHint === false ? "medium" : "high";
}

function definitionOf({ name, labels, inputSchema: given }: Reviewed, tool: JsonObject, { jsonDepth }: Limits) {
  if (asObject(tool.execution).taskSupport === "required")
    throw new Unsupported("It runs only as a task, and Countersign makes only plain calls.");
  const headers = headerMarksOf(given);
  const { inputSchema, renamed } = inputOf(given, jsonDepth);
  const call: ToolCall = {
    tool: name,
    labels,
    schemaDigest: digestOf(given).slice(0, 32),
    ...(headers.length > 0 && { headers }),
    ...(renamed.length > 0 && { renamed: Object.fromEntries(renamed) }),
  };
  return { inputSchema, outputFields: outputFieldsOf(tool.outputSchema, jsonDepth), call } satisfies Definition;
}

function usable(define: () => Definition): Pick<Candidate, "definition" | "unsupported"> {
  try {
    return { definition: define(), unsupported: null };
  } catch (error) {
    if (error instanceof Unsupported) return { definition: null, unsupported: storable(error.message) };
    throw error;
  }
}

export function candidatesOf(tools: Map<string, JsonObject>, limits: Limits): Promise<Candidate[]> {
  const all = [...tools].map(([name, tool]) => reviewed(name, tool));
  const findingsOf = reviewerOf(all);
  return Array.fromAsync(all, async (tool) => {
    await letOthersRun();
    const { name, title, description, labels } = tool;
    const [firstSentence = ""] = description.split(/\.\s|\.$|[\r\n]/, 1);
    return {
      // A name with no Latin letter gets one that is the same at every listing.
      name: operationName(name, "tool", digestOf(name).slice(0, 6)),
      route: storable(name),
      summary: storable((title || firstSentence).slice(0, SUMMARY_LENGTH)),
      description: storable(description),
      class: classOf(labels),
      ...usable(() => definitionOf(tool, tools.get(name) ?? {}, limits)),
      review: findingsOf(tool).map(({ code, message }) => ({ code, message: storable(message) })),
    };
  });
}
