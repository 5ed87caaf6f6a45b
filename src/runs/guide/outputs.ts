// Finds what is known of the output of an operation or a function. A write's output comes once it is sent.
import type { Operation } from "../../catalog/operations.ts";
import { testedOutputFields } from "../../catalog/versions.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { appendKey, parentPath } from "../../platform/field-paths.ts";
import { jsonSchemaOf } from "../../platform/input.ts";
import type { Db } from "../../platform/store/store.ts";
import { isNamed, isWithin } from "../../shapes/paths.ts";
import { ESTABLISHING_CALLS, type ShapeRecord } from "../../shapes/record.ts";
import { type Field, fieldsOf } from "../../shapes/shape.ts";
import { readRecord } from "../../shapes/store.ts";
import type { Held } from "../holdings.ts";
import { findWrites, PREPARED_FIELDS, typeOfFields } from "./types/of-fields.ts";
import { typeOfSchema } from "./types/of-schema.ts";
import type { Groups, Type } from "./types/type.ts";

const WRITE_FIELDS = ["writeId", "status", "approvalUrl"];

/** Replaces the fields of each write that a test only prepared with those that a real run gets. */
function withRealWrites(fields: Field[]): Field[] {
  const writes = findWrites(fields);
  const inside = (keys: string[]) => writes.flatMap((write) => keys.map((key) => appendKey(write, key)));
  const prepared = inside(PREPARED_FIELDS);
  return [
    ...fields.filter(({ path }) => !prepared.some((outer) => isWithin(path, outer))),
    ...inside(WRITE_FIELDS).map((path) => ({ path, types: ["string"] })),
  ];
}

/** The output fields recorded for an operation, or seen in a function's tests. */
export async function outputFieldsOf(db: Db, { operation, function: live }: Held): Promise<Field[]> {
  if (!operation) return withRealWrites(testedOutputFields(live));
  const recorded = fieldsOf(await readRecord(db, operation), operation.breaks);
  // A built-in's write is turned on without a proof, and nobody can try a write just to see its fields.
  return recorded.length > 0 || operation.class === "read" ? recorded : (operation.definition?.outputFields ?? []);
}

/** The described fields, without those that have gone and those that many responses have shown not to come. */
function credibleFields({ definition, breaks }: Operation, record: ShapeRecord): Field[] {
  const filledCalls = new Map<string | undefined, number>();
  for (const [path, { calls }] of record)
    filledCalls.set(parentPath(path), Math.max(calls, filledCalls.get(parentPath(path)) ?? 0));
  const neverComes = (path: string) =>
    isNamed(path) && !record.has(path) && (filledCalls.get(parentPath(path)) ?? 0) >= ESTABLISHING_CALLS;
  const hasGone = (path: string) => breaks.some((broken) => broken.kind === "missing" && isWithin(path, broken.path));
  return (definition?.outputFields ?? [])
    .filter(({ path }) => !neverComes(path) && !hasGone(path))
    .map(({ path, types, required }) => ({ path, types, optional: !required }));
}

export async function outputTypeOf(db: Db, held: Held, groups: Groups): Promise<Type> {
  const { connection, operation } = held;
  if (!operation) {
    const seen = testedOutputFields(held.function);
    return typeOfFields({ seen, writes: findWrites(seen) }, groups);
  }
  // A built-in method declares its output schema, so its type is known before any call.
  const method = connectorOf(connection).integration?.methods[operation.name];
  if (method) return typeOfSchema(jsonSchemaOf(method.output, "output"), "output", groups);
  const record = await readRecord(db, operation);
  const fields = { seen: fieldsOf(record, operation.breaks), described: credibleFields(operation, record) };
  return typeOfFields(fields, groups);
}
