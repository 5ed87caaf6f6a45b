// A caller's value is only ever bound. The text of a request comes from its definition alone.

import { invalidInput } from "../../platform/errors.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { requestJson } from "../../platform/numbers.ts";
import type { Definition } from "../connector.ts";
import { GATE_INPUTS } from "../gate-inputs.ts";
import type { SqlRequest } from "../requests.ts";

export interface Parameter {
  name: string;
  /** Set where the value itself, or each of its items, is of type json or jsonb. */
  json?: "value" | "items" | undefined;
}

interface StatementCall {
  sql: string;
  /** In the order of $1, $2, … */
  parameters: Parameter[];
}

interface TableCall {
  select: string;
  /** Columns are quoted, here and in `key`. */
  filters: { name: string; column: string }[];
  key: string[];
}

export type SqlCall = StatementCall | TableCall;

/** Input names that the gate or JavaScript gives a meaning of their own. */
export const RESERVED_NAMES = [...GATE_INPUTS, "__proto__"];

function bound(value: unknown, { name, json }: Parameter): unknown {
  if (value === null) return null;
  if (json === "value" || isObject(value)) return requestJson(value);
  if (Array.isArray(value)) return value.map((item) => bound(item, { name, json: json && "value" }));
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed()))
    throw invalidInput([{ path: name, message: "holds a NUL or half a character, which PostgreSQL cannot take" }]);
  return value;
}

/** Only the filters that were given are in the statement, so the planner can use an index for them. */
function tableRequest({ select, filters, key }: TableCall, input: JsonObject): SqlRequest {
  const values: unknown[] = [];
  const has = (name: string) => Object.hasOwn(input, name);
  const bind = (name: string) => `$${values.push(bound(input[name], { name }))}`;
  const conditions = filters
    .filter(({ name }) => has(name))
    .map(({ name, column }) => `${column} ${input[name] === null ? "IS NULL" : `= ${bind(name)}`}`);
  const order = key.length === 0 && has("offset") ? filters.map(({ column }) => column) : key;
  const clauses = [
    select,
    conditions.length > 0 && `WHERE ${conditions.join(" AND ")}`,
    order.length > 0 && `ORDER BY ${order.join(", ")}`,
    has("limit") && `LIMIT ${bind("limit")}`,
    has("offset") && `OFFSET ${bind("offset")}`,
  ];
  return { sql: clauses.filter(Boolean).join(" "), values };
}

export function prepare({ call }: Definition<SqlCall>, input: JsonObject): SqlRequest {
  if ("select" in call) return tableRequest(call, input);
  return { sql: call.sql, values: call.parameters.map((parameter) => bound(input[parameter.name], parameter)) };
}
