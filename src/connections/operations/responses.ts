import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { grantKey } from "../../catalog/grants.ts";
import { getOperation, type Operation, updateOperation } from "../../catalog/operations.ts";
import { allLive, type Snapshot } from "../../catalog/snapshot.ts";
import { nameOf } from "../../catalog/versions.ts";
import { getOrganization } from "../../identity/organizations.ts";
import type { Principal } from "../../identity/principal.ts";
import { isNull, pathEffect } from "../../impact/dependences.ts";
import { traceFields } from "../../impact/traces.ts";
import { traceWriteFields } from "../../impact/write-reads.ts";
import { CountersignError } from "../../platform/errors.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { applyRuling } from "../../shapes/breaks.ts";
import { readProofOutput } from "../../shapes/proof-output.ts";
import { establishedPaths, indexDeclared, type ShapeRecord, typesInWords } from "../../shapes/record.ts";
import { readSamples } from "../../shapes/samples.ts";
import { readRecord, saveRecord } from "../../shapes/store.ts";
import type { WriteServices } from "../../writes/index.ts";
import { changeOperation } from "./change.ts";
import { breakViews, type OperationName } from "./view.ts";

export const shapeFieldSchema = z.object({
  path: z.string(),
  types: z.array(z.string()),
  calls: z.number().describe("The number of successful calls behind this record"),
  established: z.boolean(),
  optional: z.boolean(),
  readers: z.array(z.string()).describe("The live functions and scripts that depend on it"),
});

/** Returns whether the organization keeps recent responses, and for how long. */
export async function viewKeeping(services: Pick<WriteServices, "store" | "limits">, orgId: string) {
  const { keepsResponses } = await getOrganization(services.store.db, orgId);
  return { enabled: keepsResponses, retentionDays: services.limits.resultRetentionSeconds / 86_400 };
}

function shapeView(snapshot: Snapshot, operation: Operation, record: ShapeRecord): z.infer<typeof shapeFieldSchema>[] {
  const key = grantKey({ connectionId: operation.connectionId, operation: operation.name });
  const established = establishedPaths(record, indexDeclared(operation.definition?.outputFields));
  const reads = allLive(snapshot).flatMap((version) =>
    (operation.class === "read" ? traceFields : traceWriteFields)(snapshot, version.body)
      .filter((dependence) => dependence.operation === key)
      .map((dependence) => ({ dependence, reader: nameOf(version) })),
  );
  return [...record].map(([path, { types, calls, lacked = false }]) => ({
    path,
    types: typesInWords(types),
    calls,
    established: established.has(path),
    optional: lacked,
    readers: [
      ...new Set(
        reads.filter(({ dependence }) => pathEffect(dependence, path) === "reads").map(({ reader }) => reader),
      ),
    ],
  }));
}

/** Loads an operation's shape, breaks and recent responses, including those that this node has not stored yet. */
export async function viewResponses(services: WriteServices, orgId: string, input: OperationName) {
  const { db } = services.store;
  await services.watch.flush();
  const operation = await getOperation(db, await getConnection(db, orgId, input.connection), input.operation);
  const since = secondsFromNow(-services.limits.resultRetentionSeconds);
  const samples = await readSamples(db, services.secrets, operation.id, since);
  const { succeeded = [], empty = [], failed = [] } = Object.groupBy(samples, ({ outcome }) => outcome);
  return {
    ...(await viewKeeping(services, orgId)),
    shape: shapeView(await services.snapshots.current(orgId), operation, await readRecord(db, operation)),
    breaks: breakViews(`${input.connection}.${input.operation}`, operation.breaks),
    samples: { succeeded, empty, failed },
    proof: await readProofOutput(db, services.secrets, operation.id),
  };
}

type BreakRuling = OperationName & { path: string; as: "optional" | "nullable" | "changed" };

/** Records a person's explanation of an open break. A field that has `changed` keeps its break, marked as accepted. */
export const ruleOnBreak = (
  services: WriteServices,
  principal: Principal,
  orgId: string,
  { path, as: ruling, ...named }: BreakRuling,
) =>
  changeOperation(services, principal, orgId, named, async (tx, operation, log) => {
    const broken = operation.breaks.find((each) => each.path === path && !each.accepted);
    if (!broken) throw new CountersignError("invalid_state", `${path} has no open break. It may have cleared: reload.`);
    const suits = { optional: broken.kind === "missing", nullable: isNull(broken), changed: true };
    if (!suits[ruling])
      throw new CountersignError("invalid_input", `Saying that ${path} is ${ruling} would not explain the response.`);
    await saveRecord(tx, operation, applyRuling(await readRecord(tx, operation), broken, ruling));
    const others = operation.breaks.filter((each) => each !== broken);
    await updateOperation(tx, operation.id, {
      breaks: ruling === "changed" ? [...others, { ...broken, accepted: true }] : others,
    });
    await log("contract.accept", { path, as: ruling });
  });
