// Verdicts are a pure function of a snapshot, so they clear when their cause does. An outage passes to everything that
// uses the operation. A break, in a response or in a function's outputs, passes only along the field, and then to the
// agents and stages that hold what it has hit.
import { z } from "zod";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { allLive, type Snapshot, withLive } from "../catalog/snapshot.ts";
import { nameOf, type Version } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { absenceCause, breakCause, type Cause, type Link, linkSchema, outageOf } from "./causes.ts";
import { hitsOn } from "./dependences.ts";
import type { Where } from "./lineage/lineage.ts";
import { absentOutputsOf } from "./traces.ts";
import { warningsOn } from "./warnings.ts";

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
    .describe("Failing calls and breaks that may matter to it, and do not stop it from starting"),
});
export type Verdict = z.infer<typeof verdictSchema>;

interface Affected {
  cause: Cause;
  version: Version;
  note: string;
  /** The resource through which the cause reaches it. */
  through?: Affected;
}

interface Use {
  user: Version;
  /** Held for a model to call, which may read anything of it. */
  held: boolean;
}

function usesIn(live: Version[]): Map<string, Use[]> {
  const uses = live.flatMap((user) => {
    const { body } = user;
    const of = (grants: Grant[], held: boolean) =>
      grants.filter(isFunction).map((grant) => ({ used: grantKey(grant), user, held }));
    if (body.kind === "function") return of(body.grants, false);
    if (body.kind === "script") return body.stages.flatMap(({ call, grants }) => of(grants, !call));
    return [
      ...of(body.grants, true),
      ...(body.script === null ? [] : [{ used: `scripts.${body.script}`, user, held: true }]),
    ];
  });
  return Map.groupBy(uses, ({ used }) => used);
}

/** Where a version is hit more than once, the first cause counts. */
function spread(snapshot: Snapshot, rounds: Affected[][]): Map<Version, Affected> {
  const affected = new Map<Version, Affected>();
  let uses: Map<string, Use[]> | undefined;
  for (const first of rounds) {
    const queue = first.filter(({ version }) => !affected.has(version));
    for (const each of queue) affected.set(each.version, each);
    for (const through of queue) {
      uses ??= usesIn(allLive(snapshot));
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

function hitByOutages(snapshot: Snapshot): Affected[][] {
  const outages = allLive(snapshot).flatMap((version) => {
    const causes = version.body.grants.flatMap((grant) => outageOf(snapshot, grant) ?? []);
    const cause = causes.find(({ status }) => status === "broken") ?? causes[0];
    return cause ? [{ cause, version, note: version.body.kind === "agent" ? "holds it" : "uses it" }] : [];
  });
  return [outages.filter(({ cause }) => cause.status === "broken"), outages];
}

const readsItAt = ({ line, stage }: Where) =>
  `reads it${stage ? ` at the stage ${stage}` : line ? ` on line ${line}` : ""}`;

/** An absent output comes first, because it never clears by itself. */
function hitByBreaks(snapshot: Snapshot): Affected[][] {
  const live = allLive(snapshot);
  const byOutputs = live.flatMap((version) => {
    const absent = absentOutputsOf(snapshot, version.body).find(({ certain }) => certain);
    return absent ? [{ cause: absenceCause(snapshot, nameOf(version), absent), version, note: readsItAt(absent) }] : [];
  });
  if (!snapshot.enabled.values().some(({ breaks }) => breaks.length > 0)) return [byOutputs];
  const byFields = live.flatMap((version) => {
    const hit = hitsOn(snapshot, version).find(({ bearing }) => bearing === "reads");
    return hit ? [{ cause: breakCause(snapshot, nameOf(version), hit), version, note: readsItAt(hit.dependence) }] : [];
  });
  return [byOutputs, byFields];
}

const known = new WeakMap<Snapshot, Map<Version, Affected>>();

function affectedIn(snapshot: Snapshot): Map<Version, Affected> {
  const affected = known.get(snapshot) ?? spread(snapshot, [...hitByOutages(snapshot), ...hitByBreaks(snapshot)]);
  known.set(snapshot, affected);
  return affected;
}

export const statusOf = (snapshot: Snapshot, version: Version): Verdict["status"] =>
  affectedIn(snapshot).get(version)?.cause.status ?? "usable";

function verdictFrom(snapshot: Snapshot, version: Version, affected: Affected | undefined): Verdict {
  const about = { kind: version.body.kind, name: version.name, warnings: warningsOn(snapshot, version) };
  if (!affected) return { ...about, status: "usable" };
  const resources: Link[] = [];
  for (let at: Affected | undefined = affected; at; at = at.through)
    resources.push({ kind: at.version.body.kind, name: at.version.name, note: at.note });
  const { status, cause, reason, repair, links } = affected.cause;
  return { ...about, status, cause, reason, repair, chain: [...links(), ...resources.reverse()] };
}

/** Of a live version. */
export const verdictOf = (snapshot: Snapshot, version: Version): Verdict =>
  verdictFrom(snapshot, version, affectedIn(snapshot).get(version));

/**
 * The verdicts that other resources would get if this version went live. One that is unusable already is listed if it
 * would meet a new break, because the repair of its present fault would then not be enough.
 */
export function wouldBreak(snapshot: Snapshot, version: Version): Verdict[] {
  const after = withLive(snapshot, version);
  const [breaksNow, breaksAfter] = [spread(snapshot, hitByBreaks(snapshot)), spread(after, hitByBreaks(after))];
  return allLive(after).flatMap((other) => {
    const broken = breaksAfter.get(other);
    const isNewBreak = broken && broken.cause.reason !== breaksNow.get(other)?.cause.reason;
    const affected = isNewBreak ? broken : statusOf(snapshot, other) === "usable" && affectedIn(after).get(other);
    return affected && other !== version ? [verdictFrom(after, other, affected)] : [];
  });
}

/** Why a function or script may not start. */
export function unusable(snapshot: Snapshot, version: Version): CountersignError | undefined {
  if (statusOf(snapshot, version) === "usable") return undefined;
  const verdict = verdictOf(snapshot, version);
  return new CountersignError(
    "unusable",
    `${nameOf(version)} is ${verdict.status}. ${verdict.reason} Repair, for an Admin: ${verdict.repair}`,
    verdict,
  );
}
