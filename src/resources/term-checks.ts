// Terms that bind nothing, or can never hold, are refused at save. A live version can still have them, because it was
// saved by an earlier release or its operation has changed since, and it then gets a warning.

import { digestOfTerms, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { findOperation, type Operation } from "../catalog/operations.ts";
import { findResource, getVersion } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Body, Version } from "../catalog/versions.ts";
import { type Verdict, verdictOf } from "../impact/verdicts.ts";
import { invalidInput } from "../platform/errors.ts";
import { asObject, digestOf, type JsonObject } from "../platform/json.ts";
import { inputSchemaAt } from "../validation/caller-schema.ts";
import { type Findings, findingsOn } from "../validation/term-faults/term-faults.ts";
import type { Lookup, Warning } from "./grants.ts";

const NO_ARGUMENTS = { type: "object", additionalProperties: false };

/** A grant that fixes or narrows its input, and where the version has it. */
interface Limited {
  grant: Grant;
  /** In the input of a save. */
  path: string;
  stage?: string;
}

function limitedIn(body: Body): Limited[] {
  const all =
    body.kind === "script"
      ? body.stages.flatMap(({ name: stage, grants }, index) =>
          grants.map((grant) => ({ grant, path: `stages.${index}.resources`, stage })),
        )
      : body.grants.map((grant) => ({ grant, path: "resources" }));
  return all.filter(({ grant }) => digestOfTerms(grant) !== undefined);
}

function schemaOfOperation(snapshot: Snapshot, { connectionId, definition }: Operation): JsonObject {
  const connection = snapshot.connectionsById.get(connectionId);
  const schema = connection && definition ? inputSchemaAt(connection, connection.live, definition) : {};
  const namesArguments = Object.keys(asObject(schema.properties)).length > 0 || schema.additionalProperties;
  return namesArguments ? schema : NO_ARGUMENTS;
}

/** Undefined for an operation that is not enabled or a function that is not live, which takes no call at all. */
function liveSchemaOf(snapshot: Snapshot, grant: Grant): JsonObject | undefined {
  if (isFunction(grant)) return snapshot.functions.get(grant.operation)?.body.inputSchema;
  const operation = snapshot.enabled.get(grantKey(grant));
  return operation && schemaOfOperation(snapshot, operation);
}

/** A function's draft counts too, so that new terms can be saved before the new argument is live. */
async function schemasAtSave({ db, snapshot }: Lookup, grant: Grant): Promise<JsonObject[]> {
  const live = liveSchemaOf(snapshot, grant);
  if (isFunction(grant)) {
    const resource = await findResource(db, snapshot.orgId, "function", grant.operation);
    const current = resource && (await getVersion(db, resource)).body.inputSchema;
    return [live, current].filter((schema) => schema !== undefined);
  }
  if (live) return [live];
  const operation = await findOperation(db, grant.connectionId, grant.operation);
  return operation ? [schemaOfOperation(snapshot, operation)] : [];
}

const findingsAtSave = (lookup: Lookup, body: Body): Promise<(Limited & Findings)[]> =>
  Array.fromAsync(limitedIn(body), async (limited) => {
    const all = (await schemasAtSave(lookup, limited.grant)).map((schema) => findingsOn(limited.grant, schema));
    return { ...limited, faults: [], gaps: [], ...(all.find(({ faults }) => faults.length === 0) ?? all[0]) };
  });

const faultyAmong = (found: (Limited & Findings)[]) => found.filter(({ faults }) => faults.length > 0);

/** The console changes one grant at a time, so a version with several faulty grants must be repairable step by step. */
async function repairsSome(lookup: Lookup, name: string, body: Body, faulty: Limited[]): Promise<boolean> {
  const resource = await findResource(lookup.db, lookup.snapshot.orgId, body.kind, name);
  const before = resource
    ? faultyAmong(await findingsAtSave(lookup, (await getVersion(lookup.db, resource)).body))
    : [];
  const digests = before.map(({ grant }) => digestOf(grant));
  return faulty.length < before.length && faulty.every(({ grant }) => digests.includes(digestOf(grant)));
}

/** Throws for faulty terms, and warns of those that a caller can avoid. */
export async function checkTermsAtSave(lookup: Lookup, name: string, body: Body): Promise<Warning[]> {
  const found = await findingsAtSave(lookup, body);
  const told = (kind: keyof Findings) =>
    found.flatMap((each) =>
      each[kind].map((finding) => ({ ...each, message: `${referenceOf(lookup.snapshot, each.grant)} ${finding}` })),
    );
  const faulty = faultyAmong(found);
  if (faulty.length > 0 && !(await repairsSome(lookup, name, body, faulty)))
    throw invalidInput(told("faults").map(({ path, message }) => ({ path, message })));
  const warnings = (kind: keyof Findings, code: string) =>
    told(kind).map(({ stage, message }) => ({ code, stage, message: `${message}.` }));
  return [...warnings("faults", "faulty_terms"), ...warnings("gaps", "avoidable_terms")];
}

/** What is wrong with a version's terms, by the operations and functions as this snapshot has them. */
export const termFindingsOf = (snapshot: Snapshot, { body }: Version, kind: keyof Findings) =>
  limitedIn(body).flatMap(({ grant, stage }) => {
    const schema = liveSchemaOf(snapshot, grant);
    const resource = referenceOf(snapshot, grant);
    const subject = stage ? `At the stage ${stage}, ${resource}` : resource;
    const lead = kind === "faults" ? "A limit does not work as written. " : "";
    const findings = schema ? findingsOn(grant, schema)[kind] : [];
    return findings.map((finding) => ({ resource, message: `${lead}${subject} ${finding}.` }));
  });

/** A live version's verdict, with a warning for each of its faulty terms. */
export function verdictWithTerms(snapshot: Snapshot, version: Version): Verdict {
  const verdict = verdictOf(snapshot, version);
  const faults = termFindingsOf(snapshot, version, "faults").map(({ message }) => message);
  return { ...verdict, warnings: [...verdict.warnings, ...faults] };
}
