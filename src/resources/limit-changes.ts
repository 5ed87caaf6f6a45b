// Works out which limits a version would lift, loosen, tighten or add, and where an agent can bypass its own terms. A
// call needs only one grant that allows it, so every route by which a holder reaches an operation counts.
import { z } from "zod";
import { allowsMore, compareTerms, DIRECTIONS, type LimitChange, termsInWords } from "../catalog/compare-terms.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { agentsUsing, heldBy, reachableGrants } from "../catalog/holders.ts";
import { allLive, liveByName, referenceOf, type Snapshot, withLive } from "../catalog/snapshot.ts";
import { type Body, nameOf, type Version } from "../catalog/versions.ts";
import { termFindings } from "./term-checks.ts";

/** `unbound` means that a function also calls the resource. Only its source shows whether it keeps to the terms. */
const CHANGES = ["unbound", ...DIRECTIONS] as const;

export const limitChangeSchema = z.object({
  holder: z.string(),
  resource: z.string(),
  where: z.string().optional().describe("The stage or function, unless it is the agent's own grant"),
  change: z.enum(CHANGES),
  message: z.string(),
});
type DescribedChange = z.infer<typeof limitChangeSchema>;

export const describedTermsSchema = z.object({
  resource: z.string(),
  stage: z.string().optional(),
  limits: z.array(z.string()),
});

/** Describes the terms of each of a version's own grants that has any. */
export function describeTerms(snapshot: Snapshot, { body }: Version): z.infer<typeof describedTermsSchema>[] {
  const holders: { name?: string; grants: Grant[] }[] =
    body.kind === "script" ? body.stages : [{ grants: body.grants }];
  return holders
    .flatMap(({ name: stage, grants }) =>
      grants.map((grant) => ({ resource: referenceOf(snapshot, grant), stage, limits: termsInWords(grant) })),
    )
    .filter(({ limits }) => limits.length > 0);
}

/** One way in which a holder reaches a resource. */
interface Route {
  /** Such as `at the stage pay of scripts.monthEnd`. It is empty for an agent's own grant. */
  where: string;
  /** The function that makes the call, such as `functions.compare`. */
  caller?: string;
  grant: Grant;
}

/** Lists the routes through functions. A function's own calls have no terms, whatever terms its caller has. */
function routesThroughFunctions(snapshot: Snapshot, direct: Route[]): Route[] {
  const names = new Set(direct.filter(({ grant }) => isFunction(grant)).map(({ grant }) => grant.operation));
  return [...names].flatMap((name) => {
    const body = snapshot.functions.get(name)?.body;
    const grants = body ? [...reachableGrants(snapshot, body).values()] : [];
    return grants.map((grant) => ({ where: `through functions.${name}`, caller: `functions.${name}`, grant }));
  });
}

function stageRoutes(body: Body | undefined, script: string): Route[] {
  const stages = body?.kind === "script" ? body.stages : [];
  return stages.flatMap(({ name, grants }) =>
    grants.map((grant) => ({ where: `at the stage ${name} of scripts.${script}`, grant })),
  );
}

/** Groups a version's routes by grant key. An agent's own grant comes first in its group. */
function routesByGrant(snapshot: Snapshot, version: Version | undefined): Map<string, Route[]> {
  if (!version) return new Map();
  const { name, body } = version;
  const direct =
    body.kind === "agent"
      ? [
          ...body.grants.map((grant) => ({ where: "", grant })),
          ...(body.script === null ? [] : stageRoutes(snapshot.scripts.get(body.script)?.body, body.script)),
        ]
      : stageRoutes(body, name);
  return Map.groupBy([...direct, ...routesThroughFunctions(snapshot, direct)], ({ grant }) => grantKey(grant));
}

/** Returns true if `route` allows every call that `other` allows. */
const covers = (route: Route, other: Route) => !compareTerms(route.grant, other.grant).some(allowsMore);

function routeChanges(before: Route[], after: Route[]): (LimitChange & { where: string })[] {
  const samePlace = (routes: Route[], { where }: Route) => routes.find((route) => route.where === where);
  const located = (where: string, changes: LimitChange[]) => changes.map((change) => ({ ...change, where }));
  const keptOrNew = after.flatMap((route) => {
    const earlier = samePlace(before, route);
    if (!earlier && before.some((other) => covers(other, route))) return [];
    return located(route.where, compareTerms((earlier ?? before[0])?.grant ?? {}, route.grant));
  });
  const [remaining] = after;
  const dropped = before.find((route) => !samePlace(after, route) && !after.some((other) => covers(other, route)));
  const tightened = remaining && dropped ? located(remaining.where, compareTerms(dropped.grant, remaining.grant)) : [];
  return [...keptOrNew, ...tightened.filter((change) => !allowsMore(change))];
}

function changeInWords({ change, before, after }: LimitChange): string {
  if (change === "lifted") return `the limit “${before}” is lifted`;
  if (change === "added") return `the limit “${after}” is added`;
  return `the limit “${before}” is ${change} to “${after}”`;
}

function unboundInWords(resource: string, caller: string, limits: LimitChange[]): string {
  const terms = limits.map(({ before }) => `“${before}”`).join(", ");
  return `${caller} calls ${resource}, and the terms on it (${terms}) do not bind a function's calls. Check in its source that it keeps to them.`;
}

function holderLimitChanges(snapshot: Snapshot, holder: string, before: Map<string, Route[]>, after: typeof before) {
  return [...after].flatMap(([key, routes]) => {
    const resource = routes[0] ? referenceOf(snapshot, routes[0].grant) : key;
    const byPlace = Map.groupBy(routeChanges(before.get(key) ?? [], routes), ({ where }) => where);
    return [...byPlace].flatMap(([where, changes]): DescribedChange[] => {
      const about = { holder, resource, ...(where && { where }) };
      const caller = routes.find((route) => route.where === where)?.caller;
      if (caller) return [{ ...about, change: "unbound", message: unboundInWords(resource, caller, changes) }];
      const subject = [resource, where].filter(Boolean).join(", ");
      return changes.map((each) => ({ ...about, change: each.change, message: `${subject}: ${changeInWords(each)}.` }));
    });
  });
}

/** Lists the terms that would stop working, as happens when a function's new version renames an argument. */
function termsBrokenBy(snapshot: Snapshot, after: Snapshot, version: Version): DescribedChange[] {
  const holdsIt = ({ body }: Version) => heldBy(body).has(nameOf(version));
  return (version.body.kind === "function" ? allLive(after).filter(holdsIt) : [version]).flatMap((holder) => {
    const live = liveByName(snapshot, holder.body.kind).get(holder.name);
    const known = live ? termFindings(snapshot, live, "faults").map(({ message }) => message) : [];
    return termFindings(after, holder, "faults")
      .filter(({ message }) => !known.includes(message))
      .map((fault): DescribedChange => ({ ...fault, holder: nameOf(holder), change: "lifted" }));
  });
}

/** Lists the limits that would change if this version went live: its own, and those of each agent that uses it. */
export function limitChanges(snapshot: Snapshot, version: Version): DescribedChange[] {
  const after = withLive(snapshot, version);
  const live = liveByName(snapshot, version.body.kind).get(version.name);
  const own = holderLimitChanges(
    snapshot,
    nameOf(version),
    routesByGrant(snapshot, live),
    routesByGrant(after, version),
  );
  const others = agentsUsing(snapshot, version).flatMap((agent) =>
    holderLimitChanges(snapshot, agent.name, routesByGrant(snapshot, agent), routesByGrant(after, agent)),
  );
  const ownMessages = new Set(own.map(({ message }) => message));
  const all = [
    ...own,
    ...others.filter(({ message }) => !ownMessages.has(message)),
    ...termsBrokenBy(snapshot, after, version),
  ];
  const distinct = new Map(all.map((each) => [`${each.holder} ${each.message}`, each]));
  return [...distinct.values()].sort((a, b) => CHANGES.indexOf(a.change) - CHANGES.indexOf(b.change));
}

/** Warns where a stage or a function reaches a resource without the agent's own terms on it. */
function bypassWarnings(snapshot: Snapshot, version: Version): string[] {
  if (version.body.kind !== "agent") return [];
  return [...routesByGrant(snapshot, version).values()].flatMap(([own, ...others]) => {
    if (own?.where !== "") return [];
    const resource = referenceOf(snapshot, own.grant);
    return others.flatMap(({ where, caller, grant }) => {
      const lost = compareTerms(own.grant, grant).filter(allowsMore);
      if (lost.length === 0) return [];
      if (caller) return unboundInWords(resource, caller, lost);
      const wider = lost.map(
        ({ before, after }) => `“${before}” does not apply${after ? `, and “${after}” does instead` : ""}`,
      );
      return `${version.name} holds more of ${resource} ${where} than its own terms allow: there ${wider.join("; ")}.`;
    });
  });
}

/** Lists the ways in which a version's limits restrict less than they seem to. */
export const limitWarnings = (snapshot: Snapshot, version: Version): string[] => [
  ...[...termFindings(snapshot, version, "faults"), ...termFindings(snapshot, version, "gaps")].map(
    ({ message }) => message,
  ),
  ...bypassWarnings(snapshot, version),
];
