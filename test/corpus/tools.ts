// Holds the tool of each operation to the rules that clients have, both alone and among 30, where it has less detail.
import { isDeepStrictEqual } from "node:util";
import { Ajv2020 } from "ajv/dist/2020.js";
import { connectorForIntegration } from "../../src/kinds/builtins/connector.ts";
import { candidates as knowledge } from "../../src/kinds/knowledge/operations.ts";
import { integrations } from "../../src/kinds/registry.ts";
import { adminTools } from "../../src/mcp/admin-tools.ts";
import { ownTools } from "../../src/mcp/own-tools.ts";
import { withRealKeys } from "../../src/mcp/real-keys.ts";
import { operationTools } from "../../src/mcp/tools.ts";
import { heldInputSchema } from "../../src/runs/holdings.ts";
import { createBranchReader } from "../../src/runs/portable/branches.ts";
import { placeOf } from "../../src/runs/portable/keys.ts";
import { byToolName } from "../../src/runs/portable/names.ts";
import { faultsOfTools, withListedKeys } from "../support/tool-rules.ts";
import { sampleOf } from "./sample.ts";

const LIST_LENGTH = 30;
const MAX_LIST_BYTES = 15_000;

const toolsIn = (map) => [...map.values()].map(({ tool }) => tool);
const OWN = toolsIn(ownTools);

const accepts = (schema, input) =>
  new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    validateFormats: false,
    code: { optimize: false },
  }).validate(schema, input);

/** What an agent would hold of a connection, without a server or a store. */
function heldOf(kind, operations) {
  const connection = { name: kind === "api" ? "accounting_system" : kind, kind, live: { fixedParameters: [] } };
  return operations.map((operation) => ({
    grant: {},
    reference: `${connection.name}.${operation.name}`,
    summary: operation.summary || operation.route,
    description: operation.description,
    operation,
    connection,
  }));
}

/** Sends a sample input through the listed keys and back. */
async function roundTrip(held, forms) {
  const real = heldInputSchema(held);
  const sample = JSON.parse(JSON.stringify(sampleOf(real, real.$defs ?? {}, 3)));
  const listed = withListedKeys(sample, placeOf(real, createBranchReader(real)));
  const restored = await Array.fromAsync([listed, sample], (given) =>
    withRealKeys(held, given, async (input) => input),
  );
  const faults = [
    !restored.every((input) => isDeepStrictEqual(input, sample)) && "its real keys are not restored",
    !forms.every(({ inputSchema }) => accepts(inputSchema, listed)) &&
      accepts(real, sample) &&
      "it rejects a valid input",
  ];
  return {
    isRenamed: !isDeepStrictEqual(listed, sample),
    faults: faults.filter(Boolean).map((fault) => `${held.reference}: ${fault}`),
  };
}

/** Checks the tools of one connection's operations. */
export async function checkTools(operations, kind = "api") {
  const all = heldOf(kind, operations);
  const faults = byToolName(all).size === all.length ? [] : ["Two tools have one name."];
  let [renamed, largest] = [0, 0];
  for (let start = 0; start < all.length; start += LIST_LENGTH) {
    const held = all.slice(start, start + LIST_LENGTH);
    const tools = operationTools(held, OWN);
    largest = Math.max(largest, Buffer.byteLength(JSON.stringify({ tools: [...OWN, ...tools] })));
    faults.push(...faultsOfTools(tools));
    for (const [index, each] of held.entries()) {
      const alone = operationTools([each], OWN);
      const trip = await roundTrip(each, [...alone, tools[index]]);
      faults.push(...faultsOfTools(alone), ...trip.faults);
      renamed += Number(trip.isRenamed);
    }
  }
  if (largest >= MAX_LIST_BYTES) faults.push(`A list of ${LIST_LENGTH} operations has ${largest} bytes.`);
  return {
    faults,
    summary: `${all.length} tools, ${renamed} with renamed keys. The largest list has ${largest} bytes.`,
  };
}

/** Lists a built-in's methods as Discover does, without asking the provider for its account. */
async function methodsOf(kind) {
  const connector = connectorForIntegration({ ...integrations[kind], account: async () => null }, kind);
  return (await connector.discover({ config: {} })).candidates;
}

/** Checks Countersign's own tools and those of the built-ins, which need no description. */
export async function checkOwnTools() {
  const faults = [...faultsOfTools(OWN), ...faultsOfTools(toolsIn(adminTools))];
  for (const kind of [...Object.keys(integrations), "knowledge"]) {
    const checked = await checkTools(kind === "knowledge" ? knowledge : await methodsOf(kind), kind);
    console.log(`${kind}: ${checked.summary}`);
    faults.push(...checked.faults);
  }
  console.log(`Countersign's own tools and the built-ins' tools have ${faults.length} faults.`);
  for (const fault of faults) console.log(`  FAULT: ${fault}`);
  return { faults: faults.length };
}
