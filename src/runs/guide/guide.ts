// What a caller holds, told so that it stays short however much that is.

import { z } from "zod";
import { holderOf } from "../../access/caller.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Actor } from "../../identity/principal.ts";
import { connectorOf } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { id, text } from "../../platform/input.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { type Held, heldByCaller, inputSchemaOfHeld, waitsFor } from "../holdings.ts";
import type { RunServices } from "../services.ts";
import { HOW_TO_WORK, MANUALS, ROUTE_RULE } from "./manuals.ts";
import { search } from "./search.ts";
import { signaturesOf } from "./signatures.ts";

export const guideInput = z.strictObject({
  organizationId: id.optional().describe("An organization's name. Leave it out if you have only one."),
  explain: text(300).optional().describe("A namespace (api.finance) or an operation, for its manual and signatures"),
  search: text(200).optional().describe("What you want to do, in plain words"),
});

const FOUND = 8;

const spaceOf = ({ name }: Held) => name.slice(0, name.lastIndexOf("."));

function listed(snapshot: Snapshot, actor: Actor | undefined, held: Held) {
  const { reference, name, summary, operation, connection } = held;
  const waitsForApproval = waitsFor(snapshot, held, actor ? holderOf(actor) : "");
  return {
    name: reference,
    call: name,
    summary,
    ...(operation && { class: operation.class, money: operation.money, waitsForApproval }),
    ...(connection && connectorOf(connection).integration && { sourceId: connection.name }),
    ...(connection?.disabled && { connectionDisabled: true }),
  };
}

function explained(held: Held[], explain: string): Held[] {
  const within = (name: string) => name === explain || name.startsWith(`${explain}.`);
  const found = held.filter(({ name, reference }) => within(name) || within(reference));
  if (found.length > 0 || Object.hasOwn(MANUALS, explain)) return found;
  const near = didYouMean(
    explain,
    held.flatMap((each) => [each.name, spaceOf(each)]),
  );
  throw new CountersignError(
    "not_found",
    `You hold nothing named ${explain}.${near || " Call guide with no input to see what you hold."}`,
  );
}

function overview(snapshot: Snapshot, actor: Actor, held: Held[], most: number) {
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
    namespaces: [...Map.groupBy(held, spaceOf)].map(([name, { length }]) => ({ name, operations: length })),
    operations: held.length <= most ? held.map((each) => listed(snapshot, actor, each)) : [],
    ...(held.length > most && { next: `You hold ${held.length} operations. Find the ones you need with search.` }),
  };
}

/** Without `actor`, for someone who may not call here: they get the AGENTS.md and the names of agents. */
export async function guideTo(
  { store, limits: { listedTools: most } }: RunServices,
  snapshot: Snapshot,
  actor: Actor | undefined,
  input: z.infer<typeof guideInput>,
) {
  const { explain, search: query } = input;
  const held = actor ? heldByCaller(snapshot, { actor }) : [];
  const organization = snapshot.name;
  if (!explain && !query) {
    const own = actor ? overview(snapshot, actor, held, most) : { instructions: "", operations: [] };
    return {
      howToWork: HOW_TO_WORK,
      routeRule: ROUTE_RULE,
      organization,
      agentsMd: snapshot.agentsMd,
      agents: [...snapshot.agents.keys()],
      ...own,
    };
  }
  const scope = explain ? explained(held, explain) : held;
  const shown = query ? await search(snapshot, scope, query, FOUND) : scope.slice(0, most);
  const [only] = explain && shown.length === 1 ? shown : [];
  return {
    organization,
    ...(explain && { manual: MANUALS[(scope[0]?.name ?? explain).split(".")[0] ?? ""] }),
    operations: shown.map((each) => listed(snapshot, actor, each)),
    signatures: await signaturesOf(store.db, shown),
    ...(only && { inputSchema: inputSchemaOfHeld(only) }),
    ...(!query && scope.length > most && { next: `These are ${most} of ${scope.length}. Add search to find others.` }),
  };
}
