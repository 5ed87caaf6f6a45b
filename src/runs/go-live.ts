// Decides whether a version may go live. It may not if it uses an operation whose tested status has lapsed, if it has
// not passed its own tests, or if it reads a field or function output that is gone.
import { type Break, openBreaks } from "../catalog/breaks.ts";
import { digestOfTerms, type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { heldBy, reachableGrants, startableVersions } from "../catalog/holders.ts";
import { findOperation, type Operation } from "../catalog/operations.ts";
import { referenceOf, type Snapshot, withLive } from "../catalog/snapshot.ts";
import { differingTriggers, triggersOf } from "../catalog/triggers.ts";
import { type AgentBody, isOfKind, nameOf, type Version } from "../catalog/versions.ts";
import { keyToReference } from "../impact/causes.ts";
import { findBreakHits } from "../impact/dependences.ts";
import { findAbsentOutputs } from "../impact/traces.ts";
import { CountersignError } from "../platform/errors.ts";
import { digestOf } from "../platform/json.ts";
import type { Db } from "../platform/store/store.ts";
import { inWords } from "../shapes/paths.ts";

/** One thing that keeps a version from going live. `advice` completes a sentence that starts with `name`. */
export interface Blocker {
  name: string;
  advice: string;
}

const BLOCKERS_IN_MESSAGE = 5;

const isUnlimited = (grant: Grant) => digestOfTerms(grant) === undefined && !grant.rateLimit;

/** Whether the next version only removes grants, triggers or the script, or puts limits on grants that had none. */
function onlyRemoves(live: AgentBody | undefined, next: AgentBody): boolean {
  if (!live || (next.script !== null && next.script !== live.script)) return false;
  const triggers = differingTriggers(triggersOf(live), triggersOf(next));
  if (triggers.some(({ after }) => after)) return false;
  const pairs = next.grants.map((grant) => ({ grant, before: heldBy(live).get(grantKey(grant)) }));
  const changed = pairs.filter(({ grant, before }) => !before || digestOf(before) !== digestOf(grant));
  const addsNothing = changed.every(({ before }) => before && isUnlimited(before));
  const removesMore = next.grants.length < live.grants.length || next.script !== live.script || triggers.length > 0;
  return addsNothing && (changed.length > 0 || removesMore);
}

/**
 * Lists the broken fields and missing outputs that the version depends on. It ignores test results, because a test can
 * pass although a field is gone. An accepted break or a missing output blocks an agent only through resources that this
 * version adds, so that the agent's limits can still be edited while one of its functions awaits repair.
 */
function listRepairs(snapshot: Snapshot, version: Version): Blocker[] {
  const snapshotIfLive = withLive(snapshot, version);
  const liveAgent = version.body.kind === "agent" ? snapshot.agents.get(version.name) : undefined;
  const heldAlready = new Set(liveAgent && startableVersions(snapshot, liveAgent));
  return startableVersions(snapshotIfLive, version).flatMap((reader) => {
    const advice = (fault: string) =>
      `${fault}, which ${reader === version ? "this version" : nameOf(reader)} depends on: repair that first`;
    const isAdded = !heldAlready.has(reader);
    const fields = findBreakHits(snapshotIfLive, reader)
      .filter(({ effect, broken }) => effect === "reads" && (isAdded || !broken.accepted))
      .map(({ dependence, broken }) => ({
        name: keyToReference(snapshot, dependence.operation),
        advice: advice(describeFault(broken)),
      }));
    const outputs = findAbsentOutputs(snapshotIfLive, reader.body)
      .filter(({ certain }) => certain && isAdded)
      .map((absent) => ({ name: `functions.${absent.function}`, advice: advice(`does not return ${absent.path}`) }));
    return [...fields, ...outputs];
  });
}

function describeFault({ path, kind, accepted }: Break): string {
  if (!accepted) return `has a contract break in ${inWords(path)}`;
  return kind === "missing" ? `no longer returns ${path}` : `has changed the type of ${inWords(path)} for good`;
}

/**
 * While a break is open, a version that reads no broken field may go live if its tests passed after the break began.
 */
function adviceAtBreak(version: Version, operation: Operation): string | undefined {
  const { passed, at = 0 } = version.lastTest ?? {};
  const isRecent = openBreaks(operation).every(({ since }) => since <= at);
  return passed && isRecent && operation.triedAt ? undefined : "has a contract break: run this version's tests again";
}

async function adviceForGrant(db: Db, snapshot: Snapshot, version: Version, grant: Grant): Promise<string | undefined> {
  if (snapshot.archived.has(grant.connectionId)) return "was archived: save a version without it";
  if (isFunction(grant))
    return snapshot.functions.has(grant.operation) ? undefined : "is not live: test it and make it live first";
  const operation =
    snapshot.enabled.get(grantKey(grant)) ?? (await findOperation(db, grant.connectionId, grant.operation));
  if (operation?.testedAt) return undefined;
  if (operation?.state !== "enabled") return "is not enabled: prove it first";
  if (operation.class === "read" && openBreaks(operation).length > 0) return adviceAtBreak(version, operation);
  if (operation.class === "read") return "is untested: run a test that calls it, or preview it";
  if (!operation.triedAt) return "is untested: run a test that reaches it, or prove it again";
  return `was prepared by a test, but ${snapshot.connectionsById.get(grant.connectionId)?.name} has answered no read since it changed: preview one`;
}

/** Lists what must be tested or repaired before this version can go live. An empty list means that it can. */
export async function listGoLiveBlockers(db: Db, snapshot: Snapshot, version: Version): Promise<Blocker[]> {
  const { name, body, lastTest } = version;
  if (isOfKind(version, "agent") && onlyRemoves(snapshot.agents.get(name)?.body, version.body)) return [];
  const repairs = listRepairs(snapshot, version);
  const toRun = [...new Map(repairs.map((repair) => [repair.name, repair])).values()];
  if (body.kind !== "agent" && !lastTest?.passed)
    toRun.push({ name: `${body.kind}s.${name}`, advice: `needs a passing run of version ${version.version}'s tests` });
  if (body.kind === "agent" && body.script !== null && !snapshot.scripts.has(body.script))
    toRun.push({ name: `scripts.${body.script}`, advice: "is not live: test it and make it live first" });
  for (const grant of reachableGrants(snapshot, body).values()) {
    const isItself = body.kind === "function" && isFunction(grant) && grant.operation === name;
    const reference = referenceOf(snapshot, grant);
    if (isItself || repairs.some((repair) => repair.name === reference)) continue;
    const advice = await adviceForGrant(db, snapshot, version, grant);
    if (advice) toRun.push({ name: reference, advice });
  }
  return toRun;
}

/** The error for a version that cannot go live yet. */
export function untested({ name, version }: Version, toRun: Blocker[]): CountersignError {
  const sentences = toRun.slice(0, BLOCKERS_IN_MESSAGE).map((each) => `${each.name} ${each.advice}.`);
  const more = toRun.length > BLOCKERS_IN_MESSAGE ? ` And ${toRun.length - BLOCKERS_IN_MESSAGE} more.` : "";
  return new CountersignError(
    "untested",
    `Version ${version} of ${name} cannot go live yet. ${sentences.join(" ")}${more}`,
    { toRun },
  );
}
