// Watches the responses of Live systems. The check for a contract break is part of the call. Counts and samples are
// stored later in batches, so a crash loses at most one second of them.

import { openBreaks } from "../../catalog/breaks.ts";
import type { Operation } from "../../catalog/operations.ts";
import type { Finding } from "../breaks.ts";
import { stripped } from "../identifiers.ts";
import { keepProofOutput } from "../proof-output.ts";
import { isEmpty } from "../record.ts";
import { SAMPLES_KEPT, type SampleOutcome } from "../samples.ts";
import { readRecord } from "../store.ts";
import { createShapeMatcher, type ShapeMatcher } from "../usual.ts";
import { type Batch, storeBatches } from "./batches.ts";
import { createFailureWatcher } from "./failing-calls.ts";
import { judge } from "./judge.ts";
import { type Observation, outputForShapes, type WatchServices } from "./observation.ts";

export interface Watch {
  /** Records a call's outcome, and returns the established fields that its response breaks. */
  observe(observed: Observation): Promise<Finding[]>;
  /** Stores the buffered counts and samples. */
  flush(): Promise<void>;
}

const FLUSH_MS = 1000;

export function createWatch(services: WatchServices): Watch {
  // Keyed by the snapshot's operation object, so that any change to the operation, such as a person's ruling on a
  // break, drops the cached matcher on every node.
  const matchers = new WeakMap<Operation, ShapeMatcher>();
  const noteFailures = createFailureWatcher(services);
  let batches = new Map<string, Batch>();
  let timer: NodeJS.Timeout | undefined;
  let stored = Promise.resolve();

  function flush() {
    clearTimeout(timer);
    const taken = [...batches.values()];
    [batches, timer] = [new Map(), undefined];
    stored = stored.then(() => storeBatches(services, taken));
    return stored;
  }

  function getBatch({ orgId, operation }: Observation): Batch {
    timer ??= setTimeout(flush, FLUSH_MS).unref();
    const batch = batches.get(operation.id) ?? {
      orgId,
      operation,
      matchers: new Set(),
      samples: { succeeded: [], empty: [], failed: [] },
    };
    batches.set(operation.id, batch);
    batch.operation = operation;
    return batch;
  }

  function addSample(observed: Observation, outcome: SampleOutcome, body: unknown) {
    const samples = getBatch(observed).samples[outcome];
    // Stripping is slow, so it waits for the samples that are kept, unless that would keep a large body in memory.
    const isStripped = observed.isLarge === true;
    const sample = { outcome, at: Date.now(), body: isStripped ? stripped(body) : body, isStripped };
    if (samples.push(sample) > SAMPLES_KEPT) samples.shift();
  }

  async function loadMatcher(operation: Operation): Promise<ShapeMatcher> {
    const record = await readRecord(services.store.db, operation);
    const matcher = createShapeMatcher(record, record.size >= services.limits.shapePaths);
    matchers.set(operation, matcher);
    return matcher;
  }

  return {
    flush,
    async observe(observed) {
      const { operation, caller, rules, outcome } = observed;
      // A built-in's general request calls many routes, so it has no single shape.
      if (operation.definition?.classPerCall) return [];
      const isLive = caller.environment !== "test";
      if (isLive) await noteFailures(observed);
      if (outcome.status !== "succeeded") {
        if (isLive) addSample(observed, "failed", outcome.error.toJSON());
        return [];
      }
      if (isLive) addSample(observed, isEmpty(outcome.output) ? "empty" : "succeeded", outcome.output);
      if (rules.isProof && operation.class !== "read") await keepProofOutput(services, observed, outcome.output);
      const output = outputForShapes(outcome);
      if (isEmpty(output) || (!isLive && !rules.isProof)) return [];

      if (isLive && (operation.breaks.length === 0 || openBreaks(operation).length === 0)) {
        const matcher = matchers.get(operation) ?? (await loadMatcher(operation));
        getBatch(observed).matchers.add(matcher);
        if (matcher.matches(output, rules.establishesFields)) return [];
      }
      const found = await judge(services, observed, output);
      matchers.delete(operation);
      return found;
    },
  };
}
