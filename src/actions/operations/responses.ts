import { z } from "zod";
import { getConnection } from "../../catalog/connections.ts";
import { grantKey } from "../../catalog/grants.ts";
import { getOperation, type Operation, updateOperation } from "../../catalog/operations.ts";
import { allLive, type Snapshot } from "../../catalog/snapshot.ts";
import { nameOf } from "../../catalog/versions.ts";
import { getOrganization, updateOrganization } from "../../identity/organizations.ts";
import { isNull, pathEffect } from "../../impact/dependences.ts";
import { traceFields } from "../../impact/traces.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { secondsFromNow } from "../../platform/limits.ts";
import { applyRuling } from "../../shapes/breaks.ts";
import { establishedPaths, indexDeclared, type ShapeRecord, typesInWords } from "../../shapes/record.ts";
import { eraseSamples, readSamples, sampleOutcomeSchema } from "../../shapes/samples.ts";
import { readRecord, saveRecord } from "../../shapes/store.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { inOperation, inOrg, time } from "../schemas.ts";
import { changeOperation, OPERATION } from "./change.ts";
import { breakViewSchema, breakViews, operationDetailSchema } from "./view.ts";

const fieldSchema = z.object({
  path: z.string(),
  types: z.array(z.string()),
  calls: z.number().describe("The successes that it rests on"),
  established: z.boolean(),
  optional: z.boolean(),
  readers: z.array(z.string()).describe("The live functions and scripts that depend on it"),
});

const keepingSchema = z.object({
  enabled: z.boolean().describe("Whether responses are kept. Shapes always are."),
  retentionDays: z.number(),
});

async function keepingOf({ services, org }: OrgContext) {
  const { keepsResponses } = await getOrganization(services.store.db, org.id);
  return { enabled: keepsResponses, retentionDays: services.limits.resultRetentionSeconds / 86_400 };
}

function shapeView(snapshot: Snapshot, operation: Operation, record: ShapeRecord): z.infer<typeof fieldSchema>[] {
  const key = grantKey({ connectionId: operation.connectionId, operation: operation.name });
  const established = establishedPaths(record, indexDeclared(operation.definition?.outputFields));
  const reads = allLive(snapshot).flatMap((version) =>
    traceFields(snapshot, version.body)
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

export const responses = orgAction({
  method: "GET",
  path: `${OPERATION}/responses`,
  summary: "Show an operation's shape and its recent responses",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation)
  .output(
    keepingSchema.extend({
      shape: z.array(fieldSchema),
      breaks: z.array(breakViewSchema),
      samples: z.record(sampleOutcomeSchema, z.array(z.object({ at: time, body: z.unknown() }))),
    }),
  )
  .handler(async ({ context, input }) => {
    const { services, org } = context;
    const { db } = services.store;
    await services.watch.flush();
    const operation = await getOperation(db, await getConnection(db, org.id, input.connection), input.operation);
    const samples = await readSamples(
      db,
      services.secrets,
      operation.id,
      secondsFromNow(-services.limits.resultRetentionSeconds),
    );
    const { succeeded = [], empty = [], failed = [] } = Object.groupBy(samples, ({ outcome }) => outcome);
    return {
      ...(await keepingOf(context)),
      shape: shapeView(await services.snapshots.current(org.id), operation, await readRecord(db, operation)),
      breaks: breakViews(`${input.connection}.${input.operation}`, operation.breaks),
      samples: { succeeded, empty, failed },
    };
  });

export const eraseResponses = orgAction({
  method: "DELETE",
  path: `${OPERATION}/responses`,
  summary: "Erase an operation's recent responses",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOperation)
  .output(operationDetailSchema)
  .handler(async ({ context, input }) => {
    await context.services.watch.flush();
    return changeOperation(context, input, async (tx, { id }, log) => {
      await eraseSamples(tx, id);
      await log("responses.erase");
    });
  });

export const keeping = orgAction({
  method: "GET",
  path: "/response-samples",
  summary: "Show whether recent responses are kept",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg)
  .output(keepingSchema)
  .handler(({ context }) => keepingOf(context));

export const setKeeping = orgAction({
  method: "PUT",
  path: "/response-samples",
  summary: "Turn the keeping of recent responses on or off",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg.extend({ enabled: z.boolean() }))
  .output(keepingSchema)
  .handler(async ({ context, input: { enabled } }) => {
    await context.services.watch.flush();
    await change(context, async (tx, log) => {
      await updateOrganization(tx, context.org.id, { keepsResponses: enabled });
      await log("responses.keep", context.org.name, { enabled });
    });
    return keepingOf(context);
  });

export const acceptShape = personOrgAction({
  method: "POST",
  path: `${OPERATION}/accept-shape`,
  summary: "Say that a broken field is optional, may be null, or has changed for good",
  ability: "configure",
})
  .input(inOperation.extend({ path: text(20_000), as: z.enum(["optional", "nullable", "changed"]) }))
  .output(operationDetailSchema)
  .handler(({ context, input: { path, as: ruling, ...named } }) =>
    changeOperation(context, named, async (tx, operation, log) => {
      const broken = operation.breaks.find((each) => each.path === path && !each.accepted);
      if (!broken)
        throw new CountersignError("invalid_state", `${path} has no open break. It may have cleared: reload.`);
      const suits = { optional: broken.kind === "missing", nullable: isNull(broken), changed: true };
      if (!suits[ruling])
        throw new CountersignError("invalid_input", `Saying that ${path} is ${ruling} would not explain what came.`);
      await saveRecord(tx, operation, applyRuling(await readRecord(tx, operation), broken, ruling));
      const others = operation.breaks.filter((each) => each !== broken);
      await updateOperation(tx, operation.id, {
        breaks: ruling === "changed" ? [...others, { ...broken, accepted: true }] : others,
      });
      await log("contract.accept", { path, as: ruling });
    }),
  );
