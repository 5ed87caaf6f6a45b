// Checks a grant's terms against the input schema of its operation. Terms that restrict nothing, or that no input can
// meet, are refused at save. A live version can still have such terms, if an earlier release saved it or the operation
// has changed since. That version gets a warning.

import { digestOfTerms, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { findOperation, type Operation } from "../catalog/operations.ts";
import { findResource, getVersion } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { type Verdict, verdictOf } from "../impact/verdicts.ts";
import { invalidInput } from "../platform/errors.ts";
import { asObject, digestOf, type JsonObject } from "../platform/json.ts";
import { type Findings, findRelaxedTermFaults, findTermFaults, inputSchemaAt } from "../validation/index.ts";
import type { Lookup, Warning } from "./grants.ts";

const NO_ARGUMENTS = { type: "object", additionalProperties: false };

/** A grant that fixes or narrows its input, with the grant's place in the version. */
interface Restricted {
  grant: Grant;
  /** The path to the grant in the input of the save, for error messages. */
  path: string;
  stage?: string;
}

function restrictedGrants(body: Body): Restricted[] {
  const all =
    body.kind === "script"
      ? body.stages.flatMap(({ name: stage, grants }, index) =>
          grants.map((grant) => ({ grant, path: `stages.${index}.resources`, stage })),
        )
      : body.grants.map((grant) => ({ grant, path: "resources" }));
  return all.filter(({ grant }) => digestOfTerms(grant) !== undefined);
}

/** What terms are judged by: an operation's input, or a function's. */
interface Input {
  schema: JsonObject;
  isRelaxed?: boolean;
}

const findingsFor = (grant: Grant, { schema, isRelaxed }: Input) =>
  (isRelaxed ? findRelaxedTermFaults : findTermFaults)(grant, schema);

function inputOfOperation(snapshot: Snapshot, { connectionId, definition, bodyCheck }: Operation): Input {
  const connection = snapshot.connectionsById.get(connectionId);
  const schema = connection && definition ? inputSchemaAt(connection, connection.live, definition) : {};
  const namesArguments = Object.keys(asObject(schema.properties)).length > 0 || schema.additionalProperties;
  return { schema: namesArguments ? schema : NO_ARGUMENTS, isRelaxed: bodyCheck === "relaxed" };
}

/** Returns the input of a grant's target, or undefined if the target is not enabled or live. */
function liveInput(snapshot: Snapshot, grant: Grant): Input | undefined {
  if (isFunction(grant)) {
    const live = snapshot.functions.get(grant.operation);
    return live && { schema: live.body.inputSchema };
  }
  const operation = snapshot.enabled.get(grantKey(grant));
  return operation && inputOfOperation(snapshot, operation);
}

/**
 * Lists the inputs that terms may fit. A function's draft counts, so that terms can be saved before a new argument is
 * live.
 */
async function inputsAtSave({ db, snapshot }: Lookup, grant: Grant): Promise<Input[]> {
  const live = liveInput(snapshot, grant);
  if (isFunction(grant)) {
    const resource = await findResource(db, snapshot.orgId, "function", grant.operation);
    const current = resource && { schema: (await getVersion(db, resource)).body.inputSchema };
    return [live, current].filter((input) => input !== undefined);
  }
  if (live) return [live];
  const operation = await findOperation(db, grant.connectionId, grant.operation);
  return operation ? [inputOfOperation(snapshot, operation)] : [];
}

const findingsAtSave = (lookup: Lookup, body: Body): Promise<(Restricted & Findings)[]> =>
  Array.fromAsync(restrictedGrants(body), async (restricted) => {
    const all = (await inputsAtSave(lookup, restricted.grant)).map((input) => findingsFor(restricted.grant, input));
    return { ...restricted, faults: [], gaps: [], ...(all.find(({ faults }) => faults.length === 0) ?? all[0]) };
  });

const faultyAmong = (found: (Restricted & Findings)[]) => found.filter(({ faults }) => faults.length > 0);

/**
 * Returns true if this save fixes some faulty grants and adds none. The console changes one grant at a time, so a
 * version with several faulty grants must be fixable step by step.
 */
async function fixesSomeFaults(lookup: Lookup, name: string, body: Body, faulty: Restricted[]): Promise<boolean> {
  const resource = await findResource(lookup.db, lookup.snapshot.orgId, body.kind, name);
  const before = resource
    ? faultyAmong(await findingsAtSave(lookup, (await getVersion(lookup.db, resource)).body))
    : [];
  const digests = before.map(({ grant }) => digestOf(grant));
  return faulty.length < before.length && faulty.every(({ grant }) => digests.includes(digestOf(grant)));
}

/** Throws if the body has faulty terms, and returns warnings for terms that a caller can bypass. */
export async function checkTermsAtSave(lookup: Lookup, name: string, body: Body): Promise<Warning[]> {
  const found = await findingsAtSave(lookup, body);
  const messagesFor = (kind: keyof Findings) =>
    found.flatMap((each) =>
      each[kind].map((finding) => ({ ...each, message: `${referenceOf(lookup.snapshot, each.grant)} ${finding}` })),
    );
  const faulty = faultyAmong(found);
  if (faulty.length > 0 && !(await fixesSomeFaults(lookup, name, body, faulty)))
    throw invalidInput(messagesFor("faults").map(({ path, message }) => ({ path, message })));
  const warnings = (kind: keyof Findings, code: string) =>
    messagesFor(kind).map(({ stage, message }) => ({ code, stage, message: `${message}.` }));
  return [...warnings("faults", "faulty_terms"), ...warnings("gaps", "avoidable_terms")];
}

/** Lists the faults or the gaps in a version's terms, judged by the operations and functions in this snapshot. */
export const termFindings = (snapshot: Snapshot, { body }: Version, kind: keyof Findings) =>
  restrictedGrants(body).flatMap(({ grant, stage }) => {
    const input = liveInput(snapshot, grant);
    const resource = referenceOf(snapshot, grant);
    const subject = stage ? `At the stage ${stage}, ${resource}` : resource;
    const lead = kind === "faults" ? "A limit does not work as written. " : "";
    const findings = input ? findingsFor(grant, input)[kind] : [];
    return findings.map((finding) => ({ resource, message: `${lead}${subject} ${finding}.` }));
  });

/** Returns a live version's verdict, with a warning added for each faulty term. */
export function verdictWithTerms(snapshot: Snapshot, version: Version): Verdict {
  const verdict = verdictOf(snapshot, version);
  const faults = termFindings(snapshot, version, "faults").map(({ message }) => message);
  return { ...verdict, warnings: [...verdict.warnings, ...faults] };
}
