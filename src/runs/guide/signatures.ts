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

/**
 * How much a signature shows. A single operation gets the full form, and a list of several the brief one. Less of a
 * write's output is shown, since code mostly needs only its id.
 */
const DETAIL = {
  full: { depth: 6, writeDepth: 3, maxFields: 300, commentLength: 1500 },
  brief: { depth: 3, writeDepth: 1, maxFields: 40, commentLength: 160 },
};

/** The output fields recorded for an operation, or seen in a function's tests. A write's output comes once it is sent. */
export async function outputFieldsOf(db: Db, { operation, function: live }: Held): Promise<Field[]> {
  if (!operation) return testedOutputFields(live);
  const recorded = fieldsOf(await readRecord(db, operation), operation.breaks);
  // A built-in's write is turned on without a proof, and nobody can try a write just to see its fields.
  return recorded.length > 0 || operation.class === "read" ? recorded : (operation.definition?.outputFields ?? []);
}

async function outputTypeOf(db: Db, held: Held, depth: number): Promise<string> {
  const { connection, operation } = held;
  // A built-in method declares its output schema, so its type is known before any call.
  const method = connection && connectorOf(connection).integration?.methods[operation.name];
  return method
    ? typeOfSchema(jsonSchemaOf(method.output, "output"), depth, DETAIL.full.maxFields)
    : typeOfShape(await outputFieldsOf(db, held), depth);
}

/** What a call returns, up to the end of its signature's line. */
async function resultOf(db: Db, held: Held, depth: number, writeDepth: number): Promise<string> {
  const { operation } = held;
  if (operation?.definition?.classPerCall) return "Promise<unknown | Write>;";
  if (!operation || operation.class === "read") return `Promise<${await outputTypeOf(db, held, depth)}>;`;
  const output = await outputTypeOf(db, held, writeDepth);
  return output === "unknown" ? "Promise<Write>;" : `Promise<Write>; // its output, once sent: ${output}`;
}

async function signatureOf(db: Db, held: Held, detail: keyof typeof DETAIL): Promise<string> {
  const { depth, writeDepth, maxFields, commentLength } = DETAIL[detail];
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
  const result = await resultOf(db, held, depth, writeDepth);
  const input = typeOfSchema({ ...schema, properties }, depth, maxFields);
  return [...comments.map((line) => line.trim()), `${held.name}(input: ${input}): ${result}`]
    .filter(Boolean)
    .join("\n");
}

const WRITE_TYPES = `type Write = { writeId: string; status: "pending" | string; approvalUrl: string }; // nothing is sent until a person approves
declare const writes: {
  ref(write: Write, path: string): any; // a string or number of its output, as a whole value in a later write; not for money or a built-in
  outcome(write: Write): Promise<any>; // its output: the run waits until it is sent, or throws write_not_sent
  get(writeId: string): Promise<Write & { output?: any; headers?: Record<string, string> }>; // does not wait; output only if sent
};`;

/** The signatures of several operations, followed by the types of `Write` and `writes` if any of them is a write. */
export async function signaturesOf(db: Db, held: Held[]): Promise<string> {
  const hasWrites = held.some(({ operation }) => operation && operation.class !== "read");
  return [
    ...(await Array.fromAsync(held, (each) => signatureOf(db, each, held.length === 1 ? "full" : "brief"))),
    ...(hasWrites ? [WRITE_TYPES] : []),
  ].join("\n");
}
