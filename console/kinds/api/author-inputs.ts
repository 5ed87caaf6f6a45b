// Converts an authored operation's inputs to the rows of a form, and converts the rows back to a definition.

import type { Inputs, Operation } from "../../api.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../json.ts";
import { keysOf, oneOf } from "../../ui/words.ts";

export const PLACES = { query: "Query", body: "Body", header: "Header", path: "Path", cookie: "Cookie" };

export interface InputRow {
  id: number;
  name: string;
  place: keyof typeof PLACES;
  required: boolean;
  /** The whole schema is kept, so that an edit does not lose the keywords that the form has no field for. */
  schema: JsonObject;
}

const readParameters = (operation: Operation | undefined) =>
  asArray(operation?.call.parameters)
    .map(asObject)
    .map(({ key, name, in: place, style, explode, allowReserved }) => ({
      key: String(key),
      name: String(name),
      in: oneOf(keysOf(PLACES), String(place)) ?? "query",
      style: String(style),
      explode: explode === true,
      allowReserved: allowReserved === true,
    }));

export function toInputRows(operation: Operation): InputRow[] {
  const inputSchema = operation.definedSchema;
  const row = (parent: JsonObject, key: string, name: string, place: InputRow["place"]) => ({
    name,
    place,
    required: asArray(parent.required).includes(key),
    schema: asObject(asObject(parent.properties)[key]),
  });
  const body = asObject(asObject(inputSchema.properties).body);
  return [
    ...readParameters(operation).map(({ key, name, in: place }) => row(inputSchema, key, name, place)),
    ...Object.keys(asObject(body.properties)).map((name) => row(body, name, name, "body")),
  ].map((fields, id) => ({ ...fields, id }));
}

/** Returns an operation's Accept header, unless it is one that Countersign sends anyway. */
export function acceptOf(operation: Operation | undefined): string {
  const accept = String(operation?.call.accept ?? "");
  return /^application\/json(, \*\/\*;q=0\.5)?$/.test(accept) ? "" : accept;
}

export function toDefinition(
  rows: InputRow[],
  accept: string,
  existing: Operation | undefined,
): Pick<Inputs["operations"]["author"], "parameters" | "requestBody" | "$defs"> {
  const inputs = rows.flatMap(({ name, place, required, schema }) => {
    const { style, explode, allowReserved } =
      readParameters(existing).find((known) => known.name === name && known.in === place) ?? {};
    return place === "body" ? [] : [{ name, in: place, required, schema, style, explode, allowReserved }];
  });
  const parameters = [
    ...inputs,
    ...(accept ? [{ name: "Accept", in: "header" as const, schema: { type: "string", const: accept } }] : []),
  ];
  const defined = existing?.definedSchema ?? {};
  const $defs = isObject(defined.$defs) ? defined.$defs : undefined;
  const fields = rows.filter(({ place }) => place === "body");
  const earlier = asObject(defined.properties).body;
  const toRequestBody = (schema: unknown) => ({
    required: !earlier || asArray(defined.required).includes("body") || fields.some(({ required }) => required),
    content: { [String(asObject(existing?.call.body).mediaType ?? "application/json")]: { schema } },
  });
  // A body without named fields, such as a list, has no rows in the form, so it is kept unchanged.
  if (fields.length === 0)
    return {
      parameters,
      $defs,
      requestBody: earlier && !asObject(earlier).properties ? toRequestBody(earlier) : undefined,
    };
  const properties = Object.fromEntries(fields.map(({ name, schema }) => [name, schema]));
  const required = fields.filter((field) => field.required).map(({ name }) => name);
  return {
    parameters,
    $defs,
    requestBody: toRequestBody({
      type: "object",
      ...asObject(earlier ?? { additionalProperties: false }),
      properties,
      required,
    }),
  };
}
