// Words the causes of verdicts: why a resource cannot be used, and how to repair it.
import { z } from "zod";
import type { Break } from "../catalog/breaks.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { inWords } from "../shapes/paths.ts";
import { type BreakHit, findReader, isNull } from "./dependences.ts";
import type { Location } from "./lineage/lineage.ts";
import type { AbsentOutput, Dependence } from "./lineage/trace.ts";

/** One link in a verdict's chain, which leads from the cause to the affected resource. */
export const linkSchema = z.object({
  kind: z.enum(["connection", "operation", "field", "function", "script", "agent"]),
  name: z.string(),
  note: z.string().optional().describe("What happened to this link, or how it depends on the previous link"),
});
export type Link = z.infer<typeof linkSchema>;

export interface Cause {
  status: "unusable" | "broken";
  cause: "contract_break" | "connection_disabled" | "not_enabled" | "connection_archived";
  reason: string;
  repair: string;
  /** Returns the chain from the outside system up to, but not including, the first affected resource. */
  links(): Link[];
}

export function describeBreak(
  reference: string,
  { path, kind, expected, observed }: Pick<Break, "path" | "kind" | "expected" | "observed">,
): string {
  return kind === "missing"
    ? `${reference} no longer returns ${path}.`
    : `${reference} now returns ${inWords(path)} as ${observed.join(" or ")}, where it was ${expected.join(" or ")}.`;
}

export const describeAbsence = ({ function: name, path }: AbsentOutput): string =>
  `functions.${name} does not return ${path}.`;

export const readNote = ({ line, stage }: Location): string =>
  `reads it${stage ? ` at the stage ${stage}` : line ? ` on line ${line}` : ""}`;

function repairAdvice(broken: Break, reader: string): string {
  const { path, kind, like, accepted, proposal } = broken;
  const edit = like
    ? `It now has ${like}, which looks like the same field: change ${reader} to read that`
    : kind === "missing"
      ? `Change ${reader} to work without ${path}`
      : isNull(broken)
        ? `Change ${reader} to allow for a null in ${inWords(path)}`
        : `${accepted ? "Change" : "Accept the new type under Show recent responses, change"} ${reader} to expect it`;
  const flapping = proposal
    ? ` The field keeps coming and going, so it may simply be ${proposal}: you can say so under Show recent responses.`
    : "";
  return `${edit}, test it and make it live.${accepted ? "" : " If the system is fixed instead, the break clears by itself."}${flapping}`;
}

/** Turns an operation's key, which holds its connection's id, into the name that people know it by. */
export function keyToReference(snapshot: Snapshot, key: string): string {
  const [connectionId = "", operation = ""] = key.split(".");
  return referenceOf(snapshot, { connectionId, operation });
}

const functionLinks = (via: Dependence["via"]): Link[] =>
  via.toReversed().map(({ function: name, output }) => ({
    kind: "function",
    name,
    note: output === null ? "cannot work without it" : `builds ${output || "its output"} from it`,
  }));

/** Builds the cause for a resource, named `ownName`, that reads a broken field of a response. */
export function breakCause(snapshot: Snapshot, ownName: string, { dependence, broken }: BreakHit): Cause {
  const reference = keyToReference(snapshot, dependence.operation);
  return {
    status: "unusable",
    cause: "contract_break",
    reason: describeBreak(reference, broken),
    get repair() {
      const reader = findReader(snapshot, dependence, broken.path);
      return repairAdvice(broken, reader ? `functions.${reader.name}` : ownName);
    },
    links: () => [
      { kind: "operation", name: reference },
      {
        kind: "field",
        name: inWords(broken.path),
        note: broken.kind === "missing" ? "is missing" : `is now ${broken.observed.join(" or ")}`,
      },
      ...functionLinks(dependence.via),
    ],
  };
}

/** Builds the cause for a resource, named `ownName`, that reads an output which a live function does not return. */
export function absenceCause(snapshot: Snapshot, ownName: string, absent: AbsentOutput): Cause {
  const { function: name, path, passedOnFrom } = absent;
  const sources = passedOnFrom.map((source) => `functions.${source}`).join(" and ");
  return {
    status: "unusable",
    cause: "contract_break",
    reason: `${describeAbsence(absent)}${sources && ` It passes on the output of ${sources}.`}`,
    get repair() {
      const reader = findReader(snapshot, absent, path);
      const returners = [name, ...passedOnFrom].map((each) => `functions.${each}`).join(" or ");
      return `Change ${reader ? `functions.${reader.name}` : ownName} to work without ${path}, test it and make it live. Or make a version of ${returners} live that returns it.`;
    },
    links: () => [
      { kind: "function", name },
      { kind: "field", name: path, note: "is not returned" },
      ...functionLinks(absent.via),
    ],
  };
}

/**
 * Returns why a grant cannot be called, or undefined for an operation that can be called or a function that is live.
 */
export function outageCause(snapshot: Snapshot, grant: Grant): Cause | undefined {
  const connection = snapshot.connectionsById.get(grant.connectionId);
  const isOn = isFunction(grant) ? snapshot.functions.has(grant.operation) : snapshot.enabled.has(grantKey(grant));
  if (isOn && !connection?.disabled) return undefined;
  const reference = referenceOf(snapshot, grant);
  const [name = ""] = reference.split(".");
  const linksWith = (note: string) => (): Link[] => [
    { kind: "connection", name, note },
    { kind: "operation", name: reference },
  ];
  if (snapshot.archived.has(grant.connectionId)) {
    const reason = `The connection ${name} was archived.`;
    const repair = `Make a version live that does not use ${name}. A new connection named ${name} repairs nothing until a version is saved with it.`;
    return { status: "broken", cause: "connection_archived", reason, repair, links: linksWith("was archived") };
  }
  if (connection?.disabled) {
    const [reason, repair] = [`The connection ${name} is disabled.`, `Enable ${name} on its Overview.`];
    return { status: "unusable", cause: "connection_disabled", reason, repair, links: linksWith("is disabled") };
  }
  const note = `is ${snapshot.withdrawn.get(grantKey(grant)) ?? "not enabled"}`;
  const repair = `Prove ${reference} again, or make a version live that does not use it.`;
  const links = (): Link[] => [{ kind: "operation", name: reference, note }];
  return { status: "unusable", cause: "not_enabled", reason: `${reference} ${note}.`, repair, links };
}
