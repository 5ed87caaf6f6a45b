// Builds the answer of `guide`: what the caller holds and how to call it. The answer stays short however much is held.

import { z } from "zod";
import { holderOf } from "../../access/index.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Actor } from "../../identity/principal.ts";
import { connectorOf, isBuiltIn } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id, text } from "../../platform/input.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { type Held, heldByCaller, heldInputSchema, waitsForPerson } from "../holdings.ts";
import { findByToolName } from "../portable/names.ts";
import type { RunServices } from "../services.ts";
import { withoutShownDescriptions } from "./lean-schema.ts";
import { HOW_TO_WORK, MANUALS, routeRule } from "./manuals.ts";
import { describeHoldings, namespacePart } from "./overview.ts";
import { findPart, isNamed } from "./parts.ts";
import { searchForModel } from "./search.ts";
import { signaturesOf, signaturesOfFound, typeOfPart } from "./signatures.ts";
import { heldAtWaitingStages } from "./stages.ts";

export const guideInput = z.strictObject({
  organizationId: id.optional().describe("An organization's name. Leave it out if you have only one."),
  explain: text(300).optional().describe("A tool, operation, namespace (api.finance) or topic"),
  search: text(200).optional().describe("What you want to do, in plain words"),
});

/** A longer JSON Schema is left out. The signature has every field, or says how to get it. */
const MAX_SCHEMA_LENGTH = 8000;

function operationRow(snapshot: Snapshot, actor: Actor | undefined, held: Held) {
  const { reference, name, summary, operation, connection } = held;
  const waitsForApproval = waitsForPerson(snapshot, held, actor ? holderOf(actor) : "");
  return {
    name: reference,
    call: name,
    summary,
    ...(operation && { class: operation.class, money: operation.money || undefined, waitsForApproval }),
    ...(connection && connectorOf(connection).integration && { sourceId: connection.name }),
    ...(connection?.disabled && { connectionDisabled: true }),
  };
}

/** Selects the tool, operation or namespace that `explain` names. Throws if it names nothing held and no manual. */
function selectByName(held: Held[], explain: string): Held[] {
  const within = (name: string) => name === explain || name.startsWith(`${explain}.`);
  const found = held.filter(({ name, reference }) => within(name) || within(reference));
  if (found.length > 0 || Object.hasOwn(MANUALS, explain)) return found;
  const tool = findByToolName(held, explain);
  if (tool) return [tool];
  const suggestion = didYouMean(
    explain,
    held.flatMap((each) => [each.name, namespacePart(each)]),
  );
  throw new CountersignError(
    "not_found",
    `You hold nothing named ${explain}.${suggestion || " Call guide with no input to see what you hold."}`,
  );
}

/**
 * A topic's manual goes before that of a connection with the same name. Only a built-in's manual comes with a single
 * operation, because it has the provider's own rules.
 */
function manualFor(explain: string, [first]: Held[]): string | undefined {
  if (!first || Object.hasOwn(MANUALS, explain)) return MANUALS[explain];
  const [namespace = ""] = first.name.split(".");
  const isNamespace = [first.name, first.reference].some((name) => name.startsWith(`${explain}.`));
  return isNamespace || isBuiltIn(namespace) ? MANUALS[namespace] : undefined;
}

function overview(snapshot: Snapshot, actor: Actor, held: Held[], limit: number) {
  const agent = snapshot.agents.get(holderOf(actor))?.body;
  const script = snapshot.scripts.get(agent?.script ?? "");
  return {
    instructions: agent?.instructions ?? "",
    ...(script && {
      script: {
        name: script.name,
        description: script.body.description,
        inputSchema: script.body.inputSchema,
        stages: script.body.stages.map(({ name }) => name),
        next: "Call start_script with its input, and do each stage that it hands you.",
      },
    }),
    ...describeHoldings(held, limit, (each) => operationRow(snapshot, actor, each)),
  };
}

/**
 * Returns an overview, or with `explain` or `search` the matching operations and their signatures. Leave out `actor`
 * for someone who may not call in this organization: the overview then has only the AGENTS.md and the agents' names.
 */
export async function buildGuide(
  { store, limits: { listedTools: limit } }: Pick<RunServices, "store" | "limits">,
  snapshot: Snapshot,
  actor: Actor | undefined,
  input: z.infer<typeof guideInput>,
) {
  const { explain, search: query } = input;
  const held = actor ? heldByCaller(snapshot, { actor }) : [];
  const organization = snapshot.name;
  if (!explain && !query) {
    const callerOverview = actor ? overview(snapshot, actor, held, limit) : { instructions: "", operations: [] };
    return {
      howToWork: HOW_TO_WORK,
      routeRule: routeRule(snapshot.agentsMd),
      organization,
      agentsMd: snapshot.agentsMd,
      agents: [...snapshot.agents.keys()],
      ...callerOverview,
    };
  }
  const atStages = explain && actor ? await heldAtWaitingStages(store.db, snapshot, actor) : [];
  const part = explain && findPart([...held, ...atStages], explain);
  if (part) return { organization, signatures: await typeOfPart(store.db, part) };
  const atStage = atStages.find((each) => isNamed(each, explain) && !held.some((own) => isNamed(own, explain)));
  const scope = atStage ? [atStage] : explain ? selectByName(held, explain) : held;
  const searched = query ? await searchForModel(snapshot, scope, query) : undefined;
  const matches = searched?.found ?? scope.slice(0, limit);
  const [only] = explain && matches.length === 1 ? matches : [];
  const signatures = await (searched ? signaturesOfFound(store.db, searched) : signaturesOf(store.db, matches));
  const schema = only && heldInputSchema(only);
  const isShort = schema && JSON.stringify(schema).length <= MAX_SCHEMA_LENGTH;
  return {
    organization,
    ...(explain && { manual: manualFor(explain, scope) }),
    operations: matches.map((each) => operationRow(snapshot, actor, each)),
    signatures,
    ...(isShort && { inputSchema: withoutShownDescriptions(schema, signatures) }),
    ...searched?.miss,
    ...(!query &&
      scope.length > limit && { next: `These are ${limit} of ${scope.length}. Add search to find others.` }),
  };
}
