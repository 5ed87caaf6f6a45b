// The calls that a run makes. Each passes the gate as its caller, through the stage and the functions that it came by.

import type { Caller } from "../access/caller.ts";
import { archivedError, notEnabledError } from "../access/enabled.ts";
import { notOfferedError } from "../access/offered.ts";
import { FUNCTIONS, type Grant, grantKey } from "../catalog/grants.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { makeCall } from "../gate/call.ts";
import { type Admitted, admitFunction } from "../gate/function-call.ts";
import { CountersignError, invalidInput } from "../platform/errors.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { didYouMean } from "../platform/spelling.ts";
import { isBuiltIn } from "../sandbox/protocol.ts";
import type { Answer } from "../sandbox/sandbox.ts";
import { isSource, sourceFor } from "./built-in-names.ts";
import { askDirectory, DIRECTORY_NAMES } from "./directory.ts";
import type { Execution } from "./execution.ts";
import { heldByCaller, namespaceOf } from "./holdings.ts";
import { stopAtAbsentOutput, stopAtBreak } from "./stop-at-break.ts";

/** Asked at each call, because a stage can end while code is running in it. */
export type CallerNow = () => Caller | Promise<Caller>;

const PAGE = ".page";

export function inputOf(value: unknown): JsonObject {
  if (isObject(value)) return value;
  throw invalidInput([{ path: "input", message: 'must be an object, such as { id: "INV-4471" }' }]);
}

export function runFunction(execution: Execution, version: Version<"function">, caller: CallerNow, input: JsonObject) {
  const { name, body } = version;
  const program = { form: "module", source: body.source, name: `${FUNCTIONS}.${name}` } as const;
  return execution.sandbox.evaluate(
    program,
    input,
    answering(execution, caller, async (called, sourceId) => {
      const grant = Object.hasOwn(body.calls, called) && body.calls[called];
      const source = grant && execution.snapshot.connectionsById.get(grant.connectionId);
      if (grant && (sourceId === undefined || !source || isSource(source, sourceId)))
        return savedReference(execution, grant);
      throw notOfferedError(`${called} is not offered to ${program.name}, which holds only what its source names.`);
    }),
  );
}

export async function runAdmitted(execution: Execution, admitted: Admitted, outer: CallerNow): Promise<unknown> {
  const { functions } = admitted.caller;
  try {
    const output = await runFunction(
      execution,
      admitted.version,
      async () => ({ ...(await outer()), functions }),
      admitted.input,
    );
    await admitted.log();
    return output;
  } catch (error) {
    await admitted.log(publicError(error));
    throw error;
  }
}

async function callFunction(execution: Execution, caller: CallerNow, reference: string, input: JsonObject) {
  const { services, snapshot, runId } = execution;
  const now = await caller();
  stopAtAbsentOutput(execution, now, reference);
  const depth = now.functions?.length ?? 0;
  if (depth >= services.limits.functionDepth)
    throw new CountersignError(
      "limit_exceeded",
      `Functions call one another more than ${services.limits.functionDepth} deep.`,
    );
  return execution.inTurn(depth, async () =>
    runAdmitted(
      execution,
      await admitFunction(
        services,
        { orgId: snapshot.orgId, caller: await caller(), reference, input, runId, log: execution.log },
        { isOutermost: depth === 0 && !execution.script },
      ),
      caller,
    ),
  );
}

/** Code gets only a read's output, so the run's logs carry what else its answer says, such as that it was altered. */
function logOnce({ sandbox: { logs } }: Execution, line: string): void {
  if (!logs.includes(line)) logs.push(line);
}

function callOperation(execution: Execution, caller: CallerNow, reference: string, input: JsonObject) {
  const { services, snapshot, runId } = execution;
  const [connection = "", operation = ""] = reference.split(".");
  const key = grantKey({ connectionId: snapshot.connectionsByName.get(connection)?.id ?? "", operation });
  const queue = snapshot.enabled.get(key)?.class === "read" ? "read" : "write";
  return execution.inTurn(queue, async () => {
    const now = await caller();
    const { log, refusedWrite: refusedBefore } = execution;
    const outcome = await makeCall(services, {
      orgId: snapshot.orgId,
      caller: now,
      reference,
      input,
      runId,
      log,
      refusedBefore,
    }).catch((error) => ({ status: "refused", error }) as const);
    // A general request is queued with the writes even when it reads. If that read fails, no write was refused.
    if (queue === "write" && outcome.status === "refused") execution.refusedWrite ??= reference;
    if ("error" in outcome) throw outcome.error;
    const { result } = outcome;
    if (result.status !== "succeeded") execution.writes.push(result);
    else {
      for (const note of result.notes ?? []) logOnce(execution, `${reference}: ${note}`);
      stopAtBreak(execution, now, key, result.breaks);
    }
    return result;
  });
}

/** A saved resource names its connections by id, so it follows a renaming, and never reaches a new one of an old name. */
export function savedReference({ snapshot }: Execution, grant: Grant): string {
  const reference = referenceOf(snapshot, grant);
  if (snapshot.archived.has(grant.connectionId)) throw archivedError(reference);
  return reference;
}

/** A read gives its output, and a write the write. With `paged`, a read gives `{output, paging}`. */
export async function callReference(
  execution: Execution,
  caller: CallerNow,
  reference: string,
  input: JsonObject,
  paged = false,
): Promise<unknown> {
  if (reference.startsWith(`${FUNCTIONS}.`)) return callFunction(execution, caller, reference, input);
  const result = await callOperation(execution, caller, reference, input);
  if (result.status !== "succeeded") return result;
  return paged ? { output: result.output, paging: result.paging ?? { headers: {} } } : result.output;
}

type ReferenceFor = (name: string, sourceId: unknown) => Promise<string>;

function answering(execution: Execution, caller: CallerNow, referenceFor: ReferenceFor): Answer {
  return async (called, given) => {
    const whole = inputOf(given);
    if (DIRECTORY_NAMES.includes(called)) return askDirectory(execution, execution.snapshot.orgId, called, whole);
    const parts = called.split(".");
    if (isBuiltIn(parts[0])) {
      const { sourceId, ...input } = whole;
      return callReference(execution, caller, await referenceFor(called, sourceId), input);
    }
    const paged = parts.length === 4 && called.endsWith(PAGE);
    const reference = await referenceFor(paged ? called.slice(0, -PAGE.length) : called, undefined);
    return callReference(execution, caller, reference, whole, paged);
  };
}

/** Answers code that nobody has saved, which can name anything, and is told the near names when it names nothing. */
export function answeringCode(execution: Execution, caller: CallerNow): Answer {
  const { snapshot } = execution;
  const answer = answering(execution, caller, async (name, sourceId) => {
    const [, first, second] = /^(\w+)\.([\w$]{1,200})$/.exec(name) ?? [];
    if (first === FUNCTIONS) return name;
    if (isBuiltIn(first)) {
      const holding = async () =>
        heldByCaller(snapshot, await caller()).flatMap((held) => (held.name === name && held.connection) || []);
      return `${(await sourceFor(snapshot, name, sourceId, holding)).name}.${second}`;
    }
    const [, space, connectionName = "", operation] = /^(\w+\.(\w{1,60}))\.([\w$]{1,200})$/.exec(name) ?? [];
    const connection = snapshot.connectionsByName.get(connectionName);
    if (operation && (!connection || namespaceOf(connection) === space)) return `${connectionName}.${operation}`;
    throw notEnabledError(JSON.stringify(name.slice(0, 300)), "It names no operation.");
  });
  return (name, input) =>
    answer(name, input).catch(async (error) => {
      if (!(error instanceof CountersignError && error.code === "not_enabled")) throw error;
      const held = heldByCaller(snapshot, await caller()).map((each) => each.name);
      const near = held.includes(name) ? "" : didYouMean(name, [...held, ...DIRECTORY_NAMES]);
      throw new CountersignError(error.code, error.message + near, error.data);
    });
}
