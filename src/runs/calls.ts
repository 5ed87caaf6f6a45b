// Makes the calls that a run asks for. Each call passes the gate as the run's caller, together with the current stage
// and the chain of functions that led to it.

import { archivedError, notEnabledError, notOfferedError } from "../access/index.ts";
import { FUNCTIONS, functionGrant, type Grant } from "../catalog/grants.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { type Admitted, admitFunction } from "../gate/index.ts";
import { fileIdsIn } from "../kinds/files/handles.ts";
import { isBuiltIn } from "../kinds/registry.ts";
import { CountersignError, invalidField, invalidInput } from "../platform/errors.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Answer, Site } from "../sandbox/sandbox.ts";
import { chooseBuiltInConnection, matchesSourceId } from "./built-in-names.ts";
import { describeFailedCall } from "./call-errors.ts";
import { answerDirectoryCall, DIRECTORY_NAMES } from "./directory.ts";
import type { Execution } from "./execution.ts";
import { answerFileCall, FILE_CALLS, keepText } from "./file-calls.ts";
import { heldByCaller, namespaceOf } from "./holdings.ts";
import { callOperation, type GetCaller, logContent, logOnce } from "./operation-call.ts";
import { answerResultCall, RESULT_CALL } from "./results/get.ts";
import { sourceOfCall } from "./results/provenance.ts";
import { stopAtAbsentOutput } from "./stop-at-break.ts";
import { answerWriteCall, WRITE_CALLS } from "./waiting/outcomes.ts";

const PAGE_SUFFIX = ".page";

/** The calls that Countersign answers itself. */
const OWN_CALLS = [...WRITE_CALLS, RESULT_CALL, ...FILE_CALLS, ...DIRECTORY_NAMES];

/** The site of the one program or call with which an execution begins. */
export const FIRST_SITE: Site = { id: "start" };

export function requireInputObject(value: unknown): JsonObject {
  if (isObject(value)) return value;
  throw invalidInput([{ path: "input", message: 'must be an object, such as { id: "INV-4471" }' }]);
}

/** Evaluates a function in the run's sandbox. The function can call only what its saved source names. */
export function runFunction(
  execution: Execution,
  version: Version<"function">,
  getCaller: GetCaller,
  input: JsonObject,
  site: Site,
) {
  const { name, body } = version;
  const program = { form: "module", source: body.source, name: `${FUNCTIONS}.${name}` } as const;
  return execution.sandbox.evaluate(
    program,
    input,
    answerCalls(execution, getCaller, async (calledName, sourceId) => {
      const grant = Object.hasOwn(body.calls, calledName) && body.calls[calledName];
      const source = grant && execution.snapshot.connectionsById.get(grant.connectionId);
      if (grant && (sourceId === undefined || !source || matchesSourceId(source, sourceId)))
        return referenceForGrant(execution, grant);
      throw notOfferedError(`${calledName} is not offered to ${program.name}, which holds only what its source names.`);
    }),
    site,
  );
}

/** Runs a function that the gate has admitted, and logs its outcome. */
export async function runAdmittedFunction(
  execution: Execution,
  admitted: Admitted,
  getOuterCaller: GetCaller,
  site: Site,
) {
  const { functions } = admitted.caller;
  execution.history.functions.set(site.id, { version: admitted.version.version, functions });
  const outerCaller = { ...admitted.caller, functions: functions?.slice(0, -1) };
  execution.history.addSource(sourceOfCall(execution, outerCaller, functionGrant(admitted.version.name)));
  try {
    const getCaller = async () => ({ ...(await getOuterCaller()), functions });
    const output = await runFunction(execution, admitted.version, getCaller, admitted.input, site);
    await admitted.log();
    return output;
  } catch (error) {
    await admitted.log(publicError(error));
    throw error;
  }
}

async function callFunction(
  execution: Execution,
  getCaller: GetCaller,
  reference: string,
  input: JsonObject,
  site: Site,
) {
  const { services, snapshot, runId, history } = execution;
  const [misplaced] = site.references ?? [];
  if (misplaced)
    throw invalidField(
      misplaced.at.join("."),
      `is a reference, which only a write takes. Give ${reference} the write itself, or the value from await writes.outcome(write)`,
    );
  const currentCaller = await getCaller();
  stopAtAbsentOutput(execution, currentCaller, reference);
  const depth = currentCaller.functions?.length ?? 0;
  if (depth >= services.limits.functionDepth)
    throw new CountersignError(
      "limit_exceeded",
      `Functions call one another more than ${services.limits.functionDepth} deep.`,
    );
  return execution.enqueue(depth, site, async () => {
    const call = { orgId: snapshot.orgId, caller: await getCaller(), reference, input, runId, log: execution.log };
    const begun = history.functions.get(site.id);
    const admitting = admitFunction(services, call, { isOutermost: depth === 0 && !execution.script, begun });
    // A function that was taken away while it waited ends the run, whatever the code around it would catch.
    if (begun) await admitting.catch((error) => execution.stop(publicError(error)));
    return runAdmittedFunction(execution, await admitting, getCaller, site);
  });
}

/**
 * Returns the current `connection.operation` name for a saved grant, or throws if the connection is archived. Grants
 * store the connection's id, so they follow a rename and never reach a new connection that reuses an old name.
 */
export function referenceForGrant({ snapshot }: Execution, grant: Grant): string {
  const reference = referenceOf(snapshot, grant);
  if (snapshot.archived.has(grant.connectionId)) throw archivedError(reference);
  return reference;
}

/**
 * Calls an operation or function. A read returns its output, or with `paged` its whole answer. A write returns its
 * receipt, or in a test the prepared request.
 */
export async function callReference(
  execution: Execution,
  getCaller: GetCaller,
  reference: string,
  input: JsonObject,
  site: Site,
  paged = false,
): Promise<unknown> {
  if (reference.startsWith(`${FUNCTIONS}.`)) return callFunction(execution, getCaller, reference, input, site);
  const result = await callOperation(execution, getCaller, reference, input, site);
  if (result.status !== "succeeded") return result;
  const { output, headers, file, content, paging = { headers: {} } } = result;
  if (paged) {
    const handle = file ?? (typeof output === "string" ? await keepText(execution, output) : undefined);
    return { output, headers, file: handle, content, paging };
  }
  if (file && execution.onFile) execution.onFile(file);
  else if (file && fileIdsIn(output).length === 0)
    logOnce(
      execution,
      `${reference} gave a file's contents. To pass on the file itself, use (await ….page(input)).file.`,
    );
  if (content) logContent(execution, reference, content);
  return output;
}

/** Turns a name used in code (`api.finance.getInvoice`) into a reference (`finance.getInvoice`), or throws. */
type ResolveName = (name: string, sourceId: unknown) => Promise<string>;

/** Creates the handler for the calls that sandboxed code makes. */
function answerCalls(execution: Execution, getCaller: GetCaller, resolveName: ResolveName): Answer {
  return async (calledName, rawInput, site) => {
    const fullInput = requireInputObject(rawInput);
    if (WRITE_CALLS.includes(calledName)) return answerWriteCall(execution, calledName, fullInput, site);
    if (calledName === RESULT_CALL) return answerResultCall(execution, getCaller, fullInput, site);
    if (FILE_CALLS.includes(calledName)) return answerFileCall(execution, calledName, fullInput, site);
    if (DIRECTORY_NAMES.includes(calledName))
      return answerDirectoryCall(execution, execution.snapshot.orgId, calledName, fullInput);
    const parts = calledName.split(".");
    if (isBuiltIn(parts[0])) {
      const { sourceId, ...input } = fullInput;
      return callReference(execution, getCaller, await resolveName(calledName, sourceId), input, site);
    }
    const paged = parts.length === 4 && calledName.endsWith(PAGE_SUFFIX);
    const reference = await resolveName(paged ? calledName.slice(0, -PAGE_SUFFIX.length) : calledName, undefined);
    return callReference(execution, getCaller, reference, fullInput, site, paged);
  };
}

/**
 * Creates the handler for calls from unsaved code, which may name anything. An error for an unknown name suggests
 * similar names.
 */
export function answerUnsavedCode(execution: Execution, getCaller: GetCaller): Answer {
  const { snapshot } = execution;
  const answer = answerCalls(execution, getCaller, async (name, sourceId) => {
    const [, first, second] = /^(\w+)\.([\w$]{1,200})$/.exec(name) ?? [];
    if (first === FUNCTIONS) return name;
    if (isBuiltIn(first)) {
      const listHeldConnections = async () =>
        heldByCaller(snapshot, await getCaller()).flatMap((held) => (held.name === name && held.connection) || []);
      return `${(await chooseBuiltInConnection(snapshot, name, sourceId, listHeldConnections)).name}.${second}`;
    }
    const [, namespace, connectionName = "", operation] = /^(\w+\.(\w{1,60}))\.([\w$]{1,200})$/.exec(name) ?? [];
    const connection = snapshot.connectionsByName.get(connectionName);
    if (operation && (!connection || namespaceOf(connection) === namespace)) return `${connectionName}.${operation}`;
    throw notEnabledError(JSON.stringify(name.slice(0, 300)), "It names no operation.");
  });
  return (name, input, site) =>
    answer(name, input, site).catch(async (error) => {
      if (!(error instanceof CountersignError) || OWN_CALLS.includes(name)) throw error;
      if (error.code !== "not_enabled") throw describeFailedCall(name, error);
      const held = heldByCaller(snapshot, await getCaller()).map((each) => each.name);
      const suggestion = held.includes(name) ? "" : didYouMean(name, [...held, ...DIRECTORY_NAMES]);
      throw new CountersignError(error.code, error.message + suggestion, error.data);
    });
}
