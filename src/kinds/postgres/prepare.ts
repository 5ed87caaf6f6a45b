// A caller's values are always bound as parameters. The SQL text of a request comes only from its definition.

import { invalidField } from "../../platform/errors.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { requestJson } from "../../platform/numbers.ts";
import type { Definition } from "../definition.ts";
import { GATE_INPUTS } from "../gate-inputs.ts";
import type { SqlRequest } from "../requests.ts";

export interface Parameter {
  name: string;
  /** Set when the value itself, or each of its items, has the type json or jsonb. */
  json?: "value" | "items" | undefined;
}

interface StatementCall {
  sql: string;
  /** In the order of $1, $2, … */
  parameters: Parameter[];
}

interface TableCall {
  select: string;
  /** Column names are already quoted, here and in `key`. */
  filters: { name: string; column: string }[];
  key: string[];
}

/** The stored form of an operation: an authored statement, or a table listing from Discover. */
export type SqlCall = StatementCall | TableCall;

/** Input names that already have a meaning to the gate or to JavaScript. */
export const RESERVED_NAMES = [...GATE_INPUTS, "__proto__"];

function toBindValue(value: unknown, { name, json }: Parameter): unknown {
  if (value === null) return null;
  if (json === "value" || isObject(value)) return requestJson(value);
  if (Array.isArray(value)) return value.map((item) => toBindValue(item, { name, json: json && "value" }));
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed()))
    throw invalidField(name, "has a NUL or broken Unicode, which PostgreSQL cannot store");
  return value;
}

/**
 * Builds a table's SELECT with only the filters that the caller gave, so that the planner can use an index for them.
 */
function tableRequest({ select, filters, key }: TableCall, input: JsonObject): SqlRequest {
  const values: unknown[] = [];
  const has = (name: string) => Object.hasOwn(input, name);
  const bind = (name: string) => `$${values.push(toBindValue(input[name], { name }))}`;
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

/** Turns an operation's input into SQL text and the values to bind. */
export function prepare({ call }: Definition<SqlCall>, input: JsonObject): SqlRequest {
  if ("select" in call) return tableRequest(call, input);
  return { sql: call.sql, values: call.parameters.map((parameter) => toBindValue(input[parameter.name], parameter)) };
}
