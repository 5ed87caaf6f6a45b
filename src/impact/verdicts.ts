// A verdict says whether a live resource is usable. Verdicts are a pure function of a snapshot, so they clear when
// their cause does. An outage spreads to everything that uses the operation. A break, in a response or in a function's
// outputs, spreads only to the readers of the field, and then to the agents and stages that hold those readers.
import { z } from "zod";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { allLive, type Snapshot, withLive } from "../catalog/snapshot.ts";
import { nameOf, type Version } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { absenceCause, breakCause, type Cause, type Link, linkSchema, outageCause, readNote } from "./causes.ts";
import { findBreakHits } from "./dependences.ts";
import { findAbsentOutputs } from "./traces.ts";
import { listWarnings } from "./warnings.ts";

export const verdictSchema = z.object({
  kind: z.enum(["agent", "function", "script"]),
  name: z.string(),
  status: z.enum(["usable", "unusable", "broken"]),
  cause: z.enum(["contract_break", "connection_disabled", "not_enabled", "connection_archived"]).optional(),
  reason: z.string().optional(),
  repair: z.string().optional(),
  chain: z.array(linkSchema).optional().describe("From the cause to this resource"),
  warnings: z
    .array(z.string())
    .describe("Failing calls and breaks that may affect this resource, but do not stop it from starting"),
});
export type Verdict = z.infer<typeof verdictSchema>;

interface Affected {
  cause: Cause;
  version: Version;
  note: string;
  /** The resource through which the cause reaches this version. */
  through?: Affected;
}

interface Use {
  user: Version;
  /** True if the user holds the resource for a model to call. A model may read any of its outputs. */
  held: boolean;
}

/** Indexes the live resources by the functions and scripts that they use. */
function indexUses(live: Version[]): Map<string, Use[]> {
  const uses = live.flatMap((user) => {
    const { body } = user;
    const toUses = (grants: Grant[], held: boolean) =>
      grants.filter(isFunction).map((grant) => ({ used: grantKey(grant), user, held }));
    if (body.kind === "function") return toUses(body.grants, false);
    if (body.kind === "script") return body.stages.flatMap(({ call, grants }) => toUses(grants, !call));
    return [
      ...toUses(body.grants, true),
      ...(body.script === null ? [] : [{ used: `scripts.${body.script}`, user, held: true }]),
    ];
  });
  return Map.groupBy(uses, ({ used }) => used);
}

/** Spreads causes from the directly affected versions to their users. If several reach a version, the first counts. */
function propagate(snapshot: Snapshot, rounds: Affected[][]): Map<Version, Affected> {
  const affected = new Map<Version, Affected>();
  let uses: Map<string, Use[]> | undefined;
  for (const first of rounds) {
    const queue = first.filter(({ version }) => !affected.has(version));
    for (const each of queue) affected.set(each.version, each);
    for (const through of queue) {
      uses ??= indexUses(allLive(snapshot));
      for (const { user, held } of uses.get(nameOf(through.version)) ?? []) {
        if (affected.has(user) || (through.cause.cause === "contract_break" && !held)) continue;
        const note = through.version.body.kind === "script" ? "runs it" : held ? "holds it" : "calls it";
        const next = { cause: through.cause, version: user, note, through };
        affected.set(user, next);
        queue.push(next);
      }
    }
  }
  return affected;
}

function affectedByOutages(snapshot: Snapshot): Affected[][] {
  const outages = allLive(snapshot).flatMap((version) => {
    const causes = version.body.grants.flatMap((grant) => outageCause(snapshot, grant) ?? []);
    const cause = causes.find(({ status }) => status === "broken") ?? causes[0];
    return cause ? [{ cause, version, note: version.body.kind === "agent" ? "holds it" : "uses it" }] : [];
  });
  return [outages.filter(({ cause }) => cause.status === "broken"), outages];
}

/** Finds the versions that read a broken field. Absent outputs come first, because they never clear by themselves. */
function affectedByBreaks(snapshot: Snapshot): Affected[][] {
  const live = allLive(snapshot);
  const byOutputs = live.flatMap((version) => {
    const absent = findAbsentOutputs(snapshot, version.body).find(({ certain }) => certain);
    return absent ? [{ cause: absenceCause(snapshot, nameOf(version), absent), version, note: readNote(absent) }] : [];
  });
  if (!snapshot.enabled.values().some(({ breaks }) => breaks.length > 0)) return [byOutputs];
  const byFields = live.flatMap((version) => {
    const hit = findBreakHits(snapshot, version).find(({ effect }) => effect === "reads");
    return hit ? [{ cause: breakCause(snapshot, nameOf(version), hit), version, note: readNote(hit.dependence) }] : [];
  });
  return [byOutputs, byFields];
}

const affectedCache = new WeakMap<Snapshot, Map<Version, Affected>>();

function findAffected(snapshot: Snapshot): Map<Version, Affected> {
  const affected =
    affectedCache.get(snapshot) ?? propagate(snapshot, [...affectedByOutages(snapshot), ...affectedByBreaks(snapshot)]);
  affectedCache.set(snapshot, affected);
  return affected;
}

/** Returns only the status of a live version's verdict, which is cheaper than the whole verdict. */
export const statusOf = (snapshot: Snapshot, version: Version): Verdict["status"] =>
  findAffected(snapshot).get(version)?.cause.status ?? "usable";

function buildVerdict(snapshot: Snapshot, version: Version, affected: Affected | undefined): Verdict {
  const common = { kind: version.body.kind, name: version.name, warnings: listWarnings(snapshot, version) };
  if (!affected) return { ...common, status: "usable" };
  const resources: Link[] = [];
  for (let at: Affected | undefined = affected; at; at = at.through)
    resources.push({ kind: at.version.body.kind, name: at.version.name, note: at.note });
  const { status, cause, reason, repair, links } = affected.cause;
  return { ...common, status, cause, reason, repair, chain: [...links(), ...resources.reverse()] };
}

/** Returns the verdict of a live version. */
export const verdictOf = (snapshot: Snapshot, version: Version): Verdict =>
  buildVerdict(snapshot, version, findAffected(snapshot).get(version));

/**
 * Returns the verdicts of the other resources that this version would make unusable by going live. A resource that is
 * already unusable is listed if it would get a new break, because repairing its current fault would not be enough.
 */
export function wouldBreak(snapshot: Snapshot, version: Version): Verdict[] {
  const after = withLive(snapshot, version);
  const [breaksNow, breaksAfter] = [
    propagate(snapshot, affectedByBreaks(snapshot)),
    propagate(after, affectedByBreaks(after)),
  ];
  return allLive(after).flatMap((other) => {
    const broken = breaksAfter.get(other);
    const isNewBreak = broken && broken.cause.reason !== breaksNow.get(other)?.cause.reason;
    const affected = isNewBreak ? broken : statusOf(snapshot, other) === "usable" && findAffected(after).get(other);
    return affected && other !== version ? [buildVerdict(after, other, affected)] : [];
  });
}

/** Returns the error that refuses to start a resource, or undefined if the resource is usable. */
export function unusable(snapshot: Snapshot, version: Version): CountersignError | undefined {
  if (statusOf(snapshot, version) === "usable") return undefined;
  const verdict = verdictOf(snapshot, version);
  return new CountersignError(
    "unusable",
    `${nameOf(version)} is ${verdict.status}. ${verdict.reason} Repair, for an Admin: ${verdict.repair}`,
    verdict,
  );
}
