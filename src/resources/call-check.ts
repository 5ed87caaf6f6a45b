// Checks the names in the inputs of a version's calls when it is saved. A call that is certain to go wrong fails the
// save. One that only may gives a warning.
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { draftOf, findResource } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Stage } from "../catalog/versions.ts";
import type { SaveNote } from "../impact/save-notes.ts";
import { connectorOf } from "../kinds/registry.ts";
import { asObject } from "../platform/json.ts";
import type { WrittenValue } from "../sandbox/source/inputs.ts";
import { callerSchemaOf, NEXT_PAGE } from "../validation/index.ts";
import type { Lookup } from "./grants.ts";
import { findWrongNames, type WrongName, writtenJson } from "./input-names.ts";

/** A call as its version writes it. */
export interface WrittenCall {
  name: string;
  grant: Grant;
  input: WrittenValue;
  stage?: string;
}

function checkOperationCall(snapshot: Snapshot, { name, grant, input, stage }: WrittenCall): WrongName[] {
  const [operation, connection] = [
    snapshot.enabled.get(grantKey(grant)),
    snapshot.connectionsById.get(grant.connectionId),
  ];
  if (!operation?.definition || !connection || !input || Array.isArray(input)) return [];
  const fields = new Map(input.fields);
  // Code chooses a built-in's connection with `sourceId`. A relaxed body may be anything, and may be left out.
  if (connectorOf(connection).integration && stage === undefined) fields.delete("sourceId");
  if (operation.bodyCheck === "relaxed") fields.delete("body");
  // The token of a next page comes with the rest of its input, and is not worth suggesting.
  const isNextPage = fields.delete(NEXT_PAGE);
  const schema = callerSchemaOf(connection, operation);
  const { [NEXT_PAGE]: _page, ...properties } = asObject(schema.properties);
  return findWrongNames(name, { ...schema, properties }, { ...input, fields, isOpen: input.isOpen || isNextPage });
}

/**
 * Nothing refuses a function's input when it runs, so only a misspelling of a required name is certain. Not even that is
 * if a draft may change the function's input.
 */
async function checkFunctionCall({ db, snapshot }: Lookup, { name, grant, input }: WrittenCall): Promise<WrongName[]> {
  const live = snapshot.functions.get(grant.operation);
  const found = live ? findWrongNames(name, live.body.inputSchema, input) : [];
  const resource = found.length > 0 && (await findResource(db, snapshot.orgId, "function", grant.operation));
  const hasDraft = resource && draftOf(resource) !== null;
  return found.map((each) => ({ ...each, isRefused: !hasDraft && each.isMisspelling === true }));
}

export async function checkInputs(lookup: Lookup, calls: WrittenCall[]): Promise<SaveNote[]> {
  const notes = await Array.fromAsync(calls, async (call) => {
    const found = isFunction(call.grant)
      ? await checkFunctionCall(lookup, call)
      : checkOperationCall(lookup.snapshot, call);
    return found.map(({ code, message, line, isRefused }) => ({
      code,
      message,
      line,
      stage: call.stage,
      isCertain: isRefused,
    }));
  });
  return notes.flat();
}

export const callsOfStages = (snapshot: Snapshot, stages: Stage[]): WrittenCall[] =>
  stages.flatMap(({ name: stage, call: grant, input }) =>
    grant ? { name: referenceOf(snapshot, grant), grant, input: writtenJson(input ?? {}), stage } : [],
  );
