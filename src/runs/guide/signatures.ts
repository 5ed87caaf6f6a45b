// Writes the TypeScript signatures of operations and functions, for a model or the code editor.

import { testedOutputFields } from "../../catalog/versions.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { jsonSchemaOf } from "../../platform/input.ts";
import { asObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { type Field, fieldsOf } from "../../shapes/shape.ts";
import { readRecord } from "../../shapes/store.ts";
import { NEXT_PAGE } from "../../validation/index.ts";
import { type Held, heldInputSchema } from "../holdings.ts";
import { comment, typeOfSchema, typeOfShape } from "./types.ts";

/** How much a signature shows. A single operation gets the full form, and a list of several the brief one. */
const DETAIL = {
  full: { depth: 6, maxFields: 300, commentLength: 1500 },
  brief: { depth: 3, maxFields: 40, commentLength: 160 },
};

/** The output fields recorded for a read, or seen in a function's tests. A write has none. */
export async function outputFieldsOf(db: Db, { operation, function: live }: Held): Promise<Field[]> {
  if (operation) return operation.class === "read" ? fieldsOf(await readRecord(db, operation), operation.breaks) : [];
  return testedOutputFields(live);
}

async function outputTypeOf(db: Db, held: Held, depth: number): Promise<string> {
  const { connection, operation } = held;
  if (operation?.definition?.classPerCall) return "unknown | Write";
  if (operation && operation.class !== "read") return "Write";
  // A built-in method declares its output schema, so its type is known before any call.
  const method = connection && connectorOf(connection).integration?.methods[operation.name];
  return method
    ? typeOfSchema(jsonSchemaOf(method.output, "output"), depth, DETAIL.full.maxFields)
    : typeOfShape(await outputFieldsOf(db, held), depth);
}

export async function signatureOf(db: Db, held: Held, detail: keyof typeof DETAIL): Promise<string> {
  const { depth, maxFields, commentLength } = DETAIL[detail];
  const { description: narrowing, ...schema } = heldInputSchema(held);
  const { [NEXT_PAGE]: _page, ...properties } = asObject(schema.properties);
  if (properties.operationId && held.operation) properties.operationId = { type: "string" };
  // An MCP tool without a title has the start of its description as its summary.
  const description = detail === "full" ? held.description : "";
  const about = description?.startsWith(held.summary) ? [description] : [held.summary, description];
  const comments = [
    comment(about.filter(Boolean).join(". "), commentLength),
    comment(held.grant.narrow && narrowing, 1000),
  ];
  const output = await outputTypeOf(db, held, depth);
  const input = typeOfSchema({ ...schema, properties }, depth, maxFields);
  return [...comments.map((line) => line.trim()), `${held.name}(input: ${input}): Promise<${output}>;`]
    .filter(Boolean)
    .join("\n");
}

const WRITE_TYPE =
  'type Write = { writeId: string; status: "pending" | string; approvalUrl: string; output?: unknown; headers?: Record<string, string> }; // nothing is sent until a person approves';

/** The signatures of several operations, followed by the `Write` type if any of them is a write. */
export async function signaturesOf(db: Db, held: Held[]): Promise<string> {
  const hasWrites = held.some(({ operation }) => operation && operation.class !== "read");
  return [
    ...(await Array.fromAsync(held, (each) => signatureOf(db, each, held.length === 1 ? "full" : "brief"))),
    ...(hasWrites ? [WRITE_TYPE] : []),
  ].join("\n");
}
