// Who holds what: agents, script stages and functions, as their live versions have it.
import { byKey, type Grant, grantKey, isFunction } from "./grants.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Body, Version } from "./versions.ts";

const indexed = new WeakMap<Grant[], Map<string, Grant>>();

/** A holder's grants by their keys. */
export function heldBy({ grants }: { grants: Grant[] }): Map<string, Grant> {
  const held = indexed.get(grants) ?? byKey(grants);
  indexed.set(grants, held);
  return held;
}

/** Such as `clerk`, `functions.compareInvoice` or `scripts.checkInvoice.query`. */
export function holdersOf({ agents, functions, scripts }: Snapshot, grant: Grant): string[] {
  const holds = (holder: { grants: Grant[] }) => heldBy(holder).has(grantKey(grant));
  const holding = <Held extends Version>(all: Map<string, Held>) => [...all.values()].filter(({ body }) => holds(body));
  return [
    ...holding(agents).map(({ name }) => name),
    ...holding(functions).map(({ name }) => `functions.${name}`),
    ...holding(scripts).flatMap(({ name, body }) =>
      body.stages.filter(holds).map((stage) => `scripts.${name}.${stage.name}`),
    ),
  ];
}

/** Every operation and function that a version uses, through its script and its functions too. */
export function reachOf(
  { functions, scripts }: Pick<Snapshot, "functions" | "scripts">,
  body: Body,
): Map<string, Grant> {
  const script = body.kind === "agent" && body.script !== null ? scripts.get(body.script) : undefined;
  const reached = byKey([...(script?.body.grants ?? []), ...body.grants]);
  for (const grant of reached.values()) {
    const inner = isFunction(grant) ? functions.get(grant.operation)?.body.grants : undefined;
    for (const next of inner ?? []) if (!reached.has(grantKey(next))) reached.set(grantKey(next), next);
  }
  return reached;
}
