// Verdicts are a pure function of a snapshot, so they clear when their cause does. An outage passes to everything that
// uses the operation. A break passes only along the field, and then to the agents and stages that hold what it has hit.
import { z } from "zod";
import { openBreaks } from "../catalog/breaks.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { allLive, referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { Version } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { breakCause, breakInWords, type Cause, type Link, linkSchema, outageOf, referenceOfKey } from "./causes.ts";
import { hitsOn } from "./dependences.ts";

export const verdictSchema = z.object({
  kind: z.enum(["agent", "function", "script"]),
  name: z.string(),
  status: z.enum(["usable", "unusable", "broken"]),
  cause: z.enum(["contract_break", "connection_disabled", "not_enabled", "connection_archived"]).optional(),
  reason: z.string().optional(),
  repair: z.string().optional(),
  chain: z.array(linkSchema).optional().describe("From the cause to this resource"),
  warnings: z.array(z.string()).describe("Breaks that may matter to it, and stop nothing"),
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

export const nameOf = ({ name, body }: Version): string => (body.kind === "agent" ? name : `${body.kind}s.${name}`);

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

function findAffected(snapshot: Snapshot): Map<Version, Affected> {
  const live = allLive(snapshot);
  const affected = new Map<Version, Affected>();
  let uses: Map<string, Use[]> | undefined;

  function spread(first: Affected[]) {
    const queue = first.filter(({ version }) => !affected.has(version));
    for (const each of queue) affected.set(each.version, each);
    for (const through of queue) {
      uses ??= usesIn(live);
      for (const { user, held } of uses.get(nameOf(through.version)) ?? []) {
        if (affected.has(user) || (through.cause.cause === "contract_break" && !held)) continue;
        const note = through.version.body.kind === "script" ? "runs it" : held ? "holds it" : "calls it";
        const next = { cause: through.cause, version: user, note, through };
        affected.set(user, next);
        queue.push(next);
      }
    }
  }

  const outages = live.flatMap((version) => {
    const causes = version.body.grants.flatMap((grant) => outageOf(snapshot, grant) ?? []);
    const cause = causes.find(({ status }) => status === "broken") ?? causes[0];
    return cause ? [{ cause, version, note: version.body.kind === "agent" ? "holds it" : "uses it" }] : [];
  });
  spread(outages.filter(({ cause }) => cause.status === "broken"));
  spread(outages);
  if (!snapshot.enabled.values().some(({ breaks }) => breaks.length > 0)) return affected;
  spread(
    live.flatMap((version) => {
      const hit = hitsOn(snapshot, version).find(({ bearing }) => bearing === "reads");
      const { line, stage } = hit?.dependence ?? {};
      const note = `reads it${stage ? ` at the stage ${stage}` : line ? ` on line ${line}` : ""}`;
      return hit ? [{ cause: breakCause(snapshot, nameOf(version), hit), version, note }] : [];
    }),
  );
  return affected;
}

const known = new WeakMap<Snapshot, Map<Version, Affected>>();

function affectedIn(snapshot: Snapshot): Map<Version, Affected> {
  const affected = known.get(snapshot) ?? findAffected(snapshot);
  known.set(snapshot, affected);
  return affected;
}

export const statusOf = (snapshot: Snapshot, version: Version): Verdict["status"] =>
  affectedIn(snapshot).get(version)?.cause.status ?? "usable";

function warningsOn(snapshot: Snapshot, version: Version): string[] {
  const direct = version.body.grants.flatMap((grant) => {
    const operation = snapshot.enabled.get(grantKey(grant));
    const tells = operation && (operation.class !== "read" || version.body.kind === "agent");
    return tells ? openBreaks(operation).map((broken) => breakInWords(referenceOf(snapshot, grant), broken)) : [];
  });
  const unsure = hitsOn(snapshot, version)
    .filter(({ bearing }) => bearing === "may_read")
    .map(
      ({ dependence, broken }) =>
        `${breakInWords(referenceOfKey(snapshot, dependence.operation), broken)} Whether this reads it cannot be told from the source.`,
    );
  return [...new Set([...direct, ...unsure])];
}

/** Of a live version. */
export function verdictOf(snapshot: Snapshot, version: Version): Verdict {
  const about = { kind: version.body.kind, name: version.name, warnings: warningsOn(snapshot, version) };
  const affected = affectedIn(snapshot).get(version);
  if (!affected) return { ...about, status: "usable" };
  const resources: Link[] = [];
  for (let at: Affected | undefined = affected; at; at = at.through)
    resources.push({ kind: at.version.body.kind, name: at.version.name, note: at.note });
  const { status, cause, reason, repair, links } = affected.cause;
  return { ...about, status, cause, reason, repair, chain: [...links(), ...resources.reverse()] };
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
