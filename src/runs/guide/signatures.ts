import { testedOutputFields } from "../../catalog/versions.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { jsonSchemaOf } from "../../platform/input.ts";
import { asObject } from "../../platform/json.ts";
import type { Db } from "../../platform/store/store.ts";
import { type Field, fieldsOf } from "../../shapes/shape.ts";
import { readRecord } from "../../shapes/store.ts";
import { NEXT_PAGE } from "../../validation/control-inputs.ts";
import { type Held, inputSchemaOfHeld } from "../holdings.ts";
import { comment, typeOfSchema, typeOfShape } from "./types.ts";

/** One operation is told in full; many, more briefly. */
const DETAIL = { full: { depth: 6, room: 300, words: 1500 }, brief: { depth: 3, room: 40, words: 160 } };

export async function outputFieldsOf(db: Db, { operation, function: live }: Held): Promise<Field[]> {
  if (operation) return operation.class === "read" ? fieldsOf(await readRecord(db, operation), operation.breaks) : [];
  return testedOutputFields(live);
}

async function outputTypeOf(db: Db, held: Held, depth: number): Promise<string> {
  const { connection, operation } = held;
  if (operation?.definition?.classPerCall) return "unknown | Write";
  if (operation && operation.class !== "read") return "Write";
  // A built-in's output is checked against its own schema, so that is known before any call.
  const method = connection && connectorOf(connection).integration?.methods[operation.name];
  return method
    ? typeOfSchema(jsonSchemaOf(method.output, "output"), depth, DETAIL.full.room)
    : typeOfShape(await outputFieldsOf(db, held), depth);
}

export async function signatureOf(db: Db, held: Held, detail: keyof typeof DETAIL): Promise<string> {
  const { depth, room, words } = DETAIL[detail];
  const { description: narrowing, ...schema } = inputSchemaOfHeld(held);
  const { [NEXT_PAGE]: _page, ...properties } = asObject(schema.properties);
  if (properties.operationId && held.operation) properties.operationId = { type: "string" };
  const about = [
    comment([held.summary, detail === "full" && held.description].filter(Boolean).join(". "), words),
    comment(held.grant.narrow && narrowing, 1000),
  ];
  const output = await outputTypeOf(db, held, depth);
  const input = typeOfSchema({ ...schema, properties }, depth, room);
  return [...about.map((line) => line.trim()), `${held.name}(input: ${input}): Promise<${output}>;`]
    .filter(Boolean)
    .join("\n");
}

const WRITE =
  'type Write = { writeId: string; status: "pending" | string; approvalUrl: string }; // nothing is sent until a person approves';

export async function signaturesOf(db: Db, held: Held[]): Promise<string> {
  const writes = held.some(({ operation }) => operation && operation.class !== "read");
  return [
    ...(await Array.fromAsync(held, (each) => signatureOf(db, each, held.length === 1 ? "full" : "brief"))),
    ...(writes ? [WRITE] : []),
  ].join("\n");
}
