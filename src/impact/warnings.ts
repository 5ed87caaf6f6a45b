// Finds the problems that may affect a live version without making it unusable: a connection or operation whose calls
// fail, and a break that the version handles or may not read.
import { openBreaks } from "../catalog/breaks.ts";
import { type Grant, grantKey } from "../catalog/grants.ts";
import { reachableGrants, startableVersions } from "../catalog/holders.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { connectionStatus, operationStatus } from "../catalog/status.ts";
import { nameOf, type Version } from "../catalog/versions.ts";
import { describeAbsence, describeBreak, keyToReference, readNote } from "./causes.ts";
import { findBreakHits } from "./dependences.ts";
import { findAbsentOutputs } from "./traces.ts";
import { findWriteBreakHits } from "./write-reads.ts";

/** The wording for each faulty status. The account check's reasons already name the connection, so they need none. */
const FAULT_BY_STATUS: Partial<Record<ReturnType<typeof connectionStatus>["status"], string>> = {
  needs_sign_in: "needs a sign-in or a new credential",
  unreachable: "cannot be reached",
  failing: "is failing",
  no_account_reached: "has not reached its account",
  account_changed: "",
  account_check_failed: "",
};

/** Returns why calls of an operation are failing, if they are. A fault of the whole connection takes precedence. */
export function failureOf(snapshot: Snapshot, grant: Grant): string | undefined {
  const connection = snapshot.connectionsById.get(grant.connectionId);
  if (!connection || connection.disabled) return undefined;
  const { status, statusReason } = connectionStatus(connection);
  const fault = FAULT_BY_STATUS[status];
  if (fault !== undefined) return `${fault && `The connection ${connection.name} ${fault}. `}${statusReason}`;
  const operation = snapshot.enabled.get(grantKey(grant));
  if (operation && operationStatus(connection, operation) === "reads_only")
    return `${connection.name} is set to allow only reads, so calls of ${referenceOf(snapshot, grant)} are refused.`;
  const failure = operation?.failure;
  return failure ? `Calls of ${referenceOf(snapshot, grant)} are failing. ${failure}` : undefined;
}

/** Warns of breaks in a write's response and in a response that a model reads. Neither makes a resource unusable. */
function grantWarnings(snapshot: Snapshot, { body }: Version): string[] {
  const forModels = body.kind === "script" ? body.stages.flatMap(({ call, grants }) => (call ? [] : grants)) : [];
  const readByModel = new Set((body.kind === "agent" ? body.grants : forModels).map(grantKey));
  return body.grants.flatMap((grant) => {
    const operation = snapshot.enabled.get(grantKey(grant));
    const warns = operation && (operation.class !== "read" || readByModel.has(grantKey(grant)));
    return warns ? openBreaks(operation).map((broken) => describeBreak(referenceOf(snapshot, grant), broken)) : [];
  });
}

function sourceWarnings(snapshot: Snapshot, version: Version, subject: string): string[] {
  const unsure = `The source does not show whether ${subject} reads it.`;
  const fields = findBreakHits(snapshot, version).flatMap(({ dependence, broken, effect }) => {
    if (effect === "reads") return [];
    const meaning =
      effect === "allows_null" ? `The source of ${subject} allows for null, so it keeps running.` : unsure;
    return `${describeBreak(keyToReference(snapshot, dependence.operation), broken)} ${meaning}`;
  });
  const outputs = findAbsentOutputs(snapshot, version.body).filter(({ certain }) => !certain);
  return [...fields, ...outputs.map((absent) => `${describeAbsence(absent)} ${unsure}`)];
}

/** Names the version as a reader of each broken field of a write's response that it reads. */
const writeReadWarnings = (snapshot: Snapshot, version: Version): string[] =>
  findWriteBreakHits(snapshot, version).map(
    ({ dependence, broken }) =>
      `${describeBreak(keyToReference(snapshot, dependence.operation), broken)} ${nameOf(version)} ${readNote(dependence)}, and so may fail after that write is sent.`,
  );

/** Lists the warnings for a version, including those of the functions and scripts that it starts. */
export function listWarnings(snapshot: Snapshot, version: Version): string[] {
  const failures = [...reachableGrants(snapshot, version.body).values()].flatMap(
    (grant) => failureOf(snapshot, grant) ?? [],
  );
  const startable = startableVersions(snapshot, version);
  const withReaders = startable.flatMap((each) => writeReadWarnings(snapshot, each));
  const breaks = startable.flatMap((each) => [
    ...grantWarnings(snapshot, each).filter((plain) => !withReaders.some((fuller) => fuller.startsWith(plain))),
    ...sourceWarnings(snapshot, each, nameOf(each)),
  ]);
  return [...new Set([...failures, ...withReaders, ...breaks])];
}
