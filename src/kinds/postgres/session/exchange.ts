// Sends several statements in one round trip. Each uses the extended protocol, which accepts exactly one statement and
// binds its values. The driver's own queries are avoided: they use the simple protocol when there are no values, and
// buffer results without a limit.
import { type Connection, DatabaseError, type FieldDef, type PoolClient } from "pg";
import { type CountersignError, messageOf, type Refusal } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import { tooLarge } from "../../../platform/streams.ts";
import { upstreamError } from "../../api/diagnosis.ts";

/** One statement to send. */
export interface Step {
  sql: string;
  values?: unknown[];
  /** The server sends at most this many rows. */
  maxRows?: number;
  /** Asks for the types of the statement's parameters and columns, without running it. */
  describe?: boolean;
}

export interface StepResult {
  parameterTypes: number[];
  columns: FieldDef[];
  rows: (string | null)[][];
  /** The command tag, such as `UPDATE 3`. */
  tag: string;
}

export const emptyResult = (): StepResult => ({ parameterTypes: [], columns: [], rows: [], tag: "" });

function arrayItem(item: unknown): string {
  if (item === null) return "NULL";
  return Array.isArray(item) ? `{${item.map(arrayItem).join(",")}}` : `"${String(item).replace(/["\\]/g, "\\$&")}"`;
}

function asText(value: unknown): string | null {
  if (value === null) return null;
  return Array.isArray(value) ? arrayItem(value) : String(value);
}

function sendSteps(connection: Connection, steps: Step[]): void {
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

export interface Bounds {
  deadline: number;
  limitMb: number;
  /** Is told the size of the results as they arrive. If it returns an error, they are abandoned with that error. */
  onSize?: ((bytes: number) => Refusal) | undefined;
}

/**
 * Sends the steps and returns one result for each. Any error that the server did not report itself closes the socket.
 */
export function exchange(
  client: PoolClient,
  steps: Step[],
  { deadline, limitMb, onSize }: Bounds,
): Promise<StepResult[]> {
  const { connection } = client;
  const { promise, resolve, reject } = Promise.withResolvers<StepResult[]>();
  const results: StepResult[] = [];
  let current = emptyResult();
  let namesLength = 0;
  let size = 0;

  function abandon(error: CountersignError) {
    reject(error);
    connection.stream.destroy();
  }
  function addToSize(bytes: number) {
    size += bytes;
    const refusal = size > megabytes(limitMb) ? tooLarge("The statement's result", limitMb) : onSize?.(size);
    if (refusal) abandon(refusal);
  }
  function finishStep({ text = "" }: { text?: string } = {}) {
    results.push({ ...current, tag: text });
    current = emptyResult();
  }
  const onDescribed = () => steps[results.length]?.describe && finishStep();
  const onData = (chunk: Buffer) => addToSize(chunk.length);
  const onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }) =>
    Object.assign(current, { parameterTypes: dataTypeIDs });
  const failWith = (cause: string, message: string) => abandon(upstreamError(cause, message));
  const timer = setTimeout(() => failWith("timeout", "The database did not answer in time."), deadline - Date.now());

  connection.stream.prependListener("data", onData);
  connection.on("parameterDescription", onParameters).on("noData", onDescribed);
  client.query({
    submit: () => sendSteps(connection, steps),
    handleRowDescription({ fields }: { fields: FieldDef[] }) {
      current.columns = fields;
      namesLength = fields.reduce((sum, { name }) => sum + name.length, 0);
      onDescribed();
    },
    handleDataRow({ fields }: { fields: (string | null)[] }) {
      current.rows.push(fields);
      // The JSON output repeats the column names in every row, so they count towards the size limit.
      addToSize(namesLength);
    },
    handleCommandComplete: finishStep,
    handlePortalSuspended: () => finishStep(),
    handleEmptyQuery: () => finishStep(),
    handleReadyForQuery: () => resolve(results),
    handleError: (error: unknown) =>
      error instanceof DatabaseError
        ? reject(error)
        : failWith("dropped", `The connection to the database was lost (${messageOf(error)}).`),
  });
  return promise.finally(() => {
    clearTimeout(timer);
    connection.stream.off("data", onData);
    connection.off("parameterDescription", onParameters).off("noData", onDescribed);
  });
}
