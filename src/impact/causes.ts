// Why something cannot be used, and how to repair it, in words.
import { z } from "zod";
import type { Break } from "../catalog/breaks.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import { inWords } from "../shapes/paths.ts";
import { type Hit, isNull, readerOf } from "./dependences.ts";
import type { AbsentOutput, Dependence } from "./lineage/trace.ts";

export const linkSchema = z.object({
  kind: z.enum(["connection", "operation", "field", "function", "script", "agent"]),
  name: z.string(),
  note: z.string().optional().describe("What happened to it, or how it depends on the link before"),
});
export type Link = z.infer<typeof linkSchema>;

export interface Cause {
  status: "unusable" | "broken";
  cause: "contract_break" | "connection_disabled" | "not_enabled" | "connection_archived";
  reason: string;
  repair: string;
  /** From the system to the first resource that it touches, without that resource. */
  links(): Link[];
}

export function breakInWords(
  reference: string,
  { path, kind, expected, observed }: Pick<Break, "path" | "kind" | "expected" | "observed">,
): string {
  return kind === "missing"
    ? `${reference} no longer returns ${path}.`
    : `${reference} now returns ${inWords(path)} as ${observed.join(" or ")}, where it was ${expected.join(" or ")}.`;
}

export const absenceInWords = ({ function: name, path }: AbsentOutput): string =>
  `functions.${name} does not return ${path}.`;

function repairOf(broken: Break, reader: string): string {
  const { path, kind, like, accepted, proposal } = broken;
  const edit = like
    ? `It now has ${like}, which looks like the same field: change ${reader} to read that`
    : kind === "missing"
      ? `Change ${reader} to do without ${path}`
      : isNull(broken)
        ? `Change ${reader} to allow for a null in ${inWords(path)}`
        : `${accepted ? "Change" : "Accept the new type under Show recent responses, change"} ${reader} to expect it`;
  const keepsComing = proposal
    ? ` It keeps coming and going, so it may simply be ${proposal}: you can say so under Show recent responses.`
    : "";
  return `${edit}, test it and make it live.${accepted ? "" : " If the system puts it right instead, this clears by itself."}${keepsComing}`;
}

export function referenceOfKey(snapshot: Snapshot, key: string): string {
  const [connectionId = "", operation = ""] = key.split(".");
  return referenceOf(snapshot, { connectionId, operation });
}

const linksThrough = (via: Dependence["via"]): Link[] =>
  via.toReversed().map(({ function: name, output }) => ({
    kind: "function",
    name,
    note: output === null ? "cannot work without it" : `builds ${output || "its output"} from it`,
  }));

export function breakCause(snapshot: Snapshot, own: string, { dependence, broken }: Hit): Cause {
  const reference = referenceOfKey(snapshot, dependence.operation);
  return {
    status: "unusable",
    cause: "contract_break",
    reason: breakInWords(reference, broken),
    get repair() {
      const reader = readerOf(snapshot, dependence, broken.path);
      return repairOf(broken, reader ? `functions.${reader.name}` : own);
    },
    links: () => [
      { kind: "operation", name: reference },
      {
        kind: "field",
        name: inWords(broken.path),
        note: broken.kind === "missing" ? "is missing" : `is now ${broken.observed.join(" or ")}`,
      },
      ...linksThrough(dependence.via),
    ],
  };
}

export function absenceCause(snapshot: Snapshot, own: string, absent: AbsentOutput): Cause {
  const { function: name, path, passedOnFrom } = absent;
  const sources = passedOnFrom.map((source) => `functions.${source}`).join(" and ");
  return {
    status: "unusable",
    cause: "contract_break",
    reason: `${absenceInWords(absent)}${sources && ` It passes on the output of ${sources}.`}`,
    get repair() {
      const reader = readerOf(snapshot, absent, path);
      const returners = [name, ...passedOnFrom].map((each) => `functions.${each}`).join(" or ");
      return `Change ${reader ? `functions.${reader.name}` : own} to do without ${path}, test it and make it live. Or make a version of ${returners} live that returns it.`;
    },
    links: () => [
      { kind: "function", name },
      { kind: "field", name: path, note: "is not returned" },
      ...linksThrough(absent.via),
    ],
  };
}

/** Nothing for an operation that can be called, or for a function that is live. */
export function outageOf(snapshot: Snapshot, grant: Grant): Cause | undefined {
  const connection = snapshot.connectionsById.get(grant.connectionId);
  const isOn = isFunction(grant) ? snapshot.functions.has(grant.operation) : snapshot.enabled.has(grantKey(grant));
  if (isOn && !connection?.disabled) return undefined;
  const reference = referenceOf(snapshot, grant);
  const [name = ""] = reference.split(".");
  const through = (note: string) => (): Link[] => [
    { kind: "connection", name, note },
    { kind: "operation", name: reference },
  ];
  if (snapshot.archived.has(grant.connectionId)) {
    const repair = `Make a version live that does without it. A new connection named ${name} repairs nothing until a version is saved with it.`;
    return {
      status: "broken",
      cause: "connection_archived",
      reason: `The connection ${name} was archived.`,
      repair,
      links: through("was archived"),
    };
  }
  if (connection?.disabled) {
    const repair = `Enable ${name} on its Overview.`;
    return {
      status: "unusable",
      cause: "connection_disabled",
      reason: `The connection ${name} is disabled.`,
      repair,
      links: through("is disabled"),
    };
  }
  const note = `is ${snapshot.withdrawn.get(grantKey(grant)) ?? "not enabled"}`;
  const repair = `Prove ${reference} again, or make a version live that does without it.`;
  return {
    status: "unusable",
    cause: "not_enabled",
    reason: `${reference} ${note}.`,
    repair,
    links: () => [{ kind: "operation", name: reference, note }],
  };
}
