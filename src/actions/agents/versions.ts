import { z } from "zod";
import { type Grant, getAgent, getVersion, grantKey, makeLive, saveVersion } from "../../catalog/agents.ts";
import { findOperation } from "../../catalog/operations.ts";
import { referenceOf, type Snapshot } from "../../catalog/snapshot.ts";
import { invalidInput } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import type { Db } from "../../platform/store/store.ts";
import { orgAction, personOrgAction } from "../action.ts";
import { change } from "../change.ts";
import { inAgent, wholeNumber } from "../schemas.ts";
import { versionView } from "./view.ts";

const MAX_INSTRUCTIONS = 100_000;
const MAX_RESOURCES = 10_000;

const resource = z
  .string()
  .max(300)
  .regex(
    /^\w+(\.[\w$]+)?$/,
    "must name an operation, such as finance.getInvoice, or a whole connection, such as finance",
  );

/** A whole connection stands for the operations enabled at this moment, never for later ones. */
async function grantsOf(db: Db, snapshot: Snapshot, reference: string): Promise<Grant[]> {
  const [connectionName = "", operation] = reference.split(".");
  const connectionId = snapshot.connectionsByName.get(connectionName)?.id;
  if (connectionId && operation === undefined) {
    return [...snapshot.enabled.values()]
      .filter((each) => each.connectionId === connectionId)
      .map(({ name }) => ({ connectionId, operation: name }));
  }
  if (connectionId && operation) {
    const grant = { connectionId, operation };
    if (snapshot.enabled.has(grantKey(grant)) || (await findOperation(db, connectionId, operation))) return [grant];
  }
  throw invalidInput([{ path: "resources", message: `${reference} does not exist. Check its name under Connections` }]);
}

export const save = orgAction({
  method: "PUT",
  path: "/agents/{agent}",
  summary: "Save a new version of an agent, as a draft",
  ability: "configure",
  tokens: ["admin"],
})
  .input(
    inAgent.extend({
      instructions: text(MAX_INSTRUCTIONS).default(""),
      resources: z.array(resource).max(MAX_RESOURCES),
    }),
  )
  .output(z.object({ version: z.number(), warnings: z.array(z.object({ code: z.string(), message: z.string() })) }))
  .handler(async ({ context, input: { agent: name, instructions, resources } }) => {
    const { gate, org, principal } = context;
    const snapshot = await gate.snapshots.current(org.id);
    const byReference = new Map<string, Grant>();
    for (const reference of new Set(resources)) {
      for (const grant of await grantsOf(gate.store.db, snapshot, reference))
        byReference.set(referenceOf(snapshot, grant), grant);
    }
    const sorted = [...byReference].sort(([a], [b]) => (a < b ? -1 : 1));
    const warnings = sorted
      .filter(([, grant]) => !snapshot.enabled.has(grantKey(grant)))
      .map(([reference]) => ({
        code: "not_enabled",
        message: `${reference} is not enabled, so calls to it are refused until it is.`,
      }));

    return change(context, async (tx, log) => {
      const grants = sorted.map(([, grant]) => grant);
      const { latestVersion: version } = await saveVersion(tx, org.id, name, {
        instructions,
        grants,
        createdBy: principal.name,
      });
      await log("agent.save", name, { version });
      return { version, warnings };
    });
  });

export const activate = personOrgAction({
  method: "POST",
  path: "/agents/{agent}/activate",
  summary: "Make a version of an agent live",
  ability: "configure",
})
  .input(inAgent.extend({ version: wholeNumber }))
  .output(z.object({ version: z.number(), gains: z.array(z.string()), loses: z.array(z.string()) }))
  .handler(({ context, input: { agent: name, version } }) =>
    change(context, async (tx, log, current) => {
      const agent = await getAgent(tx, context.org.id, name);
      const { gains, loses } = versionView(await current(), agent, await getVersion(tx, agent, version));
      await makeLive(tx, agent, version);
      await log("agent.activate", name, { version, gains, loses });
      return { version, gains, loses };
    }),
  );
