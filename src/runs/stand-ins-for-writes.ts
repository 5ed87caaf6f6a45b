// A test sends no write, so something else must stand in for a write's output: the output that the test supplies, or else
// that of the operation's proof, or else a value that is made up from the operation's shape.
import { z } from "zod";
import { grantKey } from "../catalog/grants.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Test } from "../catalog/versions.ts";
import type { PreparedWrite } from "../gate/index.ts";
import { CountersignError } from "../platform/errors.ts";
import { exampleOf } from "../shapes/example.ts";
import { readProofOutput } from "../shapes/proof-output.ts";
import { fieldsOf } from "../shapes/shape.ts";
import { readRecord } from "../shapes/store.ts";
import type { Execution } from "./execution.ts";
import type { RunServices } from "./services.ts";

export const standInSchema = z.object({
  operation: z.string(),
  stage: z.string().optional().describe("The stage for which the test supplied it in `outputs`"),
  source: z
    .enum(["supplied", "proof", "shape"])
    .describe("The test supplied it, the operation's proof returned it, or it was made up from the operation's shape"),
  output: z.unknown(),
});
export type StandIn = z.infer<typeof standInSchema>;

declare module "./execution.ts" {
  interface Runner {
    /** In a test: the test's parameters, and the stand-ins that it has used so far. */
    test?: Test & { standIns: Map<string, Promise<StandIn>> };
  }
}

async function defaultStandIn({ store, secrets }: RunServices, operation: Operation) {
  const proved = await readProofOutput(store.db, secrets, operation.id);
  if (proved?.version === operation.version) return { source: "proof", output: proved.output } as const;
  // The record comes last because it changes with each new kind of answer, and a test's result should not.
  const fixed = [operation.proof?.shape, operation.definition?.outputFields].find(
    (fields) => fields?.[0]?.types.length,
  );
  const fields = fixed ?? fieldsOf(await readRecord(store.db, operation));
  return fields.length > 0 ? ({ source: "shape", output: exampleOf(fields) } as const) : undefined;
}

async function findStandIn({ services, snapshot, test }: Execution, reference: string): Promise<StandIn> {
  const [connection = "", name = ""] = reference.split(".");
  const key = grantKey({ connectionId: snapshot.connectionsByName.get(connection)?.id ?? "", operation: name });
  const supplied = test?.writeOutputs?.[key];
  if (supplied !== undefined) return { operation: reference, source: "supplied", output: supplied };
  const operation = snapshot.enabled.get(key);
  const found = operation && (await defaultStandIn(services, operation));
  if (found) return { operation: reference, ...found };
  throw new CountersignError(
    "invalid_input",
    `A test does not send ${reference}, and nothing is known of its output. Supply one in the test, as writeOutputs: { "${reference}": … }.`,
    { operation: reference },
  );
}

/**
 * Returns the output that a test uses for a write that it has only prepared. `stage` is the name of the script's stage
 * that made the write, if a binding asks.
 */
export async function standInForWrite(execution: Execution, { operation }: PreparedWrite, stage?: string) {
  const { outputs = {}, standIns = new Map<string, Promise<StandIn>>() } = execution.test ?? {};
  const isOfStage = stage !== undefined && Object.hasOwn(outputs, stage);
  const name = isOfStage ? stage : operation;
  const standIn =
    standIns.get(name) ??
    (isOfStage
      ? Promise.resolve<StandIn>({ operation, stage, source: "supplied", output: outputs[stage] })
      : findStandIn(execution, operation));
  standIns.set(name, standIn);
  return (await standIn).output;
}
