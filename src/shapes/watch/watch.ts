// Watches what Live systems answer. The check for a break is on the call's path; counts and samples are stored in batches
// beside it, so a crash loses at most a second of those.

import { openBreaks } from "../../catalog/breaks.ts";
import type { Operation } from "../../catalog/operations.ts";
import { whileLocked } from "../../identity/organizations.ts";
import { logger } from "../../platform/logger.ts";
import type { Finding } from "../breaks.ts";
import { isEmpty } from "../record.ts";
import { addSamples, encryptSample, SAMPLES_KEPT, type Sample, type SampleOutcome } from "../samples.ts";
import { readRecord, saveRecord } from "../store.ts";
import { createShapeMatcher, type ShapeMatcher } from "../usual.ts";
import { watchFailures } from "./failing-calls.ts";
import { judge } from "./judge.ts";
import type { Observation, WatchServices } from "./observation.ts";
import { outputForShapes } from "./observation.ts";

export interface Watch {
  /** Gives the established fields that this response breaks. */
  observe(observed: Observation): Promise<Finding[]>;
  /** Stores what is waiting to be stored. */
  flush(): Promise<void>;
}

interface Batch {
  orgId: string;
  operation: Operation;
  usuals: Set<ShapeMatcher>;
  samples: Record<SampleOutcome, Sample[]>;
}

const FLUSH_MS = 1000;

async function storeBatch(
  { store, secrets }: WatchServices,
  { orgId, operation, usuals, samples }: Batch,
): Promise<void> {
  const rows = Object.values(samples)
    .flat()
    .map((sample) => encryptSample(secrets, operation.id, sample));
  await whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    const now = await tx.selectFrom("operations").select("route").where("id", "=", operation.id).executeTakeFirst();
    if (now?.route !== operation.route) return;
    const record = await readRecord(tx, operation);
    for (const [path, calls] of [...usuals].flatMap((usual) => [...usual.takeCounts()])) {
      const field = record.get(path);
      if (field) field.calls += calls;
    }
    await saveRecord(tx, operation, record, Date.now());
    const { keepsResponses } = await tx
      .selectFrom("organizations")
      .select("keepsResponses")
      .where("id", "=", orgId)
      .executeTakeFirstOrThrow();
    if (keepsResponses) await addSamples(tx, operation.id, rows);
  });
}

export function createWatch(services: WatchServices): Watch {
  // By the snapshot's own object, so that any change of the operation, such as a person's ruling, is heeded on every node.
  const usuals = new WeakMap<Operation, ShapeMatcher>();
  const noteFailures = watchFailures(services);
  let batches = new Map<string, Batch>();
  let timer: NodeJS.Timeout | undefined;
  let stored = Promise.resolve();

  function flush() {
    clearTimeout(timer);
    const taken = [...batches.values()];
    [batches, timer] = [new Map(), undefined];
    stored = stored.then(async () => {
      for (const batch of taken)
        await storeBatch(services, batch).catch((err) => logger.error({ err }, "Shapes could not be stored"));
    });
    return stored;
  }

  function batchOf({ orgId, operation }: Observation): Batch {
    timer ??= setTimeout(flush, FLUSH_MS).unref();
    const batch = batches.get(operation.id) ?? {
      orgId,
      operation,
      usuals: new Set(),
      samples: { succeeded: [], empty: [], failed: [] },
    };
    batches.set(operation.id, batch);
    batch.operation = operation;
    return batch;
  }

  function keep(observed: Observation, outcome: SampleOutcome, body: unknown) {
    const kept = batchOf(observed).samples[outcome];
    if (kept.push({ outcome, at: Date.now(), body }) > SAMPLES_KEPT) kept.shift();
  }

  async function usualFor(operation: Operation): Promise<ShapeMatcher> {
    const record = await readRecord(services.store.db, operation);
    const usual = createShapeMatcher(record, record.size >= services.limits.shapePaths);
    usuals.set(operation, usual);
    return usual;
  }

  return {
    flush,
    async observe(observed) {
      const { operation, caller, rules, outcome } = observed;
      // A general request has no one shape.
      if (operation.definition?.classPerCall) return [];
      const isLive = caller.environment !== "test";
      if (isLive) await noteFailures(observed);
      if (outcome.status !== "succeeded") {
        if (isLive) keep(observed, "failed", outcome.error.toJSON());
        return [];
      }
      if (isLive) keep(observed, isEmpty(outcome.output) ? "empty" : "succeeded", outcome.output);
      const output = outputForShapes(outcome);
      if (isEmpty(output) || (!isLive && rules.onSuccess !== "enable")) return [];

      if (isLive && (operation.breaks.length === 0 || openBreaks(operation).length === 0)) {
        const usual = usuals.get(operation) ?? (await usualFor(operation));
        batchOf(observed).usuals.add(usual);
        if (usual.matches(output, rules.establishesFields)) return [];
      }
      const found = await judge(services, observed, output);
      usuals.delete(operation);
      return found;
    },
  };
}
