// Several statements in one round trip, each by the extended protocol, which takes exactly one statement and binds its
// values. The driver's own queries use the simple protocol when there are no values, and buffer without bound.
import { type Connection, DatabaseError, type FieldDef, type PoolClient } from "pg";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";

export interface Step {
  sql: string;
  values?: unknown[];
  /** The server sends no more than this many. */
  maxRows?: number;
  /** Asks for its parameters' and columns' types, and does not run it. */
  describe?: boolean;
}

export interface Answer {
  parameterTypes: number[];
  columns: FieldDef[];
  rows: (string | null)[][];
  /** Such as `UPDATE 3`. */
  tag: string;
}

export const noAnswer = (): Answer => ({ parameterTypes: [], columns: [], rows: [], tag: "" });

function arrayItem(item: unknown): string {
  if (item === null) return "NULL";
  return Array.isArray(item) ? `{${item.map(arrayItem).join(",")}}` : `"${String(item).replace(/["\\]/g, "\\$&")}"`;
}

function asText(value: unknown): string | null {
  if (value === null) return null;
  return Array.isArray(value) ? arrayItem(value) : String(value);
}

function write(connection: Connection, steps: Step[]): void {
  connection.stream.cork();
  for (const { sql, values = [], maxRows = 0, describe } of steps) {
    connection.parse({ name: "", text: sql, types: [] }, true);
    if (!describe) connection.bind({ values: values.map(asText) }, true);
    connection.describe({ type: describe ? "S" : "P" }, true);
    if (!describe) connection.execute({ rows: String(maxRows) }, true);
  }
  connection.sync();
  connection.stream.uncork();
}

/** Gives one answer for each step. Any error but the server's own ends the session. */
export function exchange(client: PoolClient, steps: Step[], deadline: number, limitMb: number): Promise<Answer[]> {
  const { connection } = client;
  const { promise, resolve, reject } = Promise.withResolvers<Answer[]>();
  const answers: Answer[] = [];
  let current = noAnswer();
  let namesLength = 0;
  let size = 0;

  function abandon(error: CountersignError) {
    reject(error);
    connection.stream.destroy();
  }
  function count(bytes: number) {
    size += bytes;
    if (size > megabytes(limitMb)) abandon(tooLarge("The statement's result", limitMb));
  }
  function finishStep({ text = "" }: { text?: string } = {}) {
    answers.push({ ...current, tag: text });
    current = noAnswer();
  }
  const onDescribed = () => steps[answers.length]?.describe && finishStep();
  const onData = (chunk: Buffer) => count(chunk.length);
  const onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }) =>
    Object.assign(current, { parameterTypes: dataTypeIDs });
  const lost = (cause: string, message: string) => abandon(new CountersignError("upstream_failed", message, { cause }));
  const timer = setTimeout(() => lost("timeout", "The database did not answer in time."), deadline - Date.now());

  connection.stream.prependListener("data", onData);
  connection.on("parameterDescription", onParameters).on("noData", onDescribed);
  client.query({
    submit: () => write(connection, steps),
    handleRowDescription({ fields }: { fields: FieldDef[] }) {
      current.columns = fields;
      namesLength = fields.reduce((sum, { name }) => sum + name.length, 0);
      onDescribed();
    },
    handleDataRow({ fields }: { fields: (string | null)[] }) {
      current.rows.push(fields);
      // The output repeats the columns' names in every row.
      count(namesLength);
    },
    handleCommandComplete: finishStep,
    handlePortalSuspended: () => finishStep(),
    handleEmptyQuery: () => finishStep(),
    handleReadyForQuery: () => resolve(answers),
    handleError: (error: unknown) =>
      error instanceof DatabaseError
        ? reject(error)
        : lost("dropped", `The connection to the database was lost (${messageOf(error)}).`),
  });
  return promise.finally(() => {
    clearTimeout(timer);
    connection.stream.off("data", onData);
    connection.off("parameterDescription", onParameters).off("noData", onDescribed);
  });
}
