// `apply` has an admin token's powers and no more. It checks every file before it changes anything, and deletes nothing.
import { areaSchema } from "../../actions/configuration/schema.ts";
import { MEMBERS } from "../../catalog/resources.ts";
import type { ClientOptions } from "../options.ts";
import { applyConnection } from "./apply-connection.ts";
import { applyResources, pageOf } from "./apply-resources.ts";
import type { Applying } from "./applying.ts";
import { checkConnection } from "./check-connection.ts";
import { createFaults } from "./faults.ts";
import { readFolder, type Wanted } from "./read.ts";
import { orderedResources } from "./references.ts";
import { isSame, plainText, yamlOf } from "./render.ts";
import { createReport, difference } from "./report.ts";
import { organizationAt, type ServerOperation } from "./server.ts";

const pages = {
  settings: "/settings?tab=organization",
  policy: "/settings?tab=approvals",
  agentsMd: "/agents?tab=agents-md",
};

async function applyOrganization({ server, report, before: { configuration } }: Applying, wanted: Wanted) {
  if (wanted.settings) {
    const { place, keepsResponses: enabled, ...next } = wanted.settings;
    const { keepsResponses, ...was } = configuration.settings;
    if (enabled !== keepsResponses)
      await report.make(`${enabled ? "Keep" : "Stop keeping"} recent responses`, { place, page: pages.settings }, () =>
        server.ask("PUT", "/response-samples", { enabled }),
      );
    if (!isSame(was, next)) report.wait("Change the settings", pages.settings, difference(yamlOf(was), yamlOf(next)));
  }

  const changed = difference(plainText(configuration.agentsMd), wanted.agentsMd ?? "");
  if (changed.length > 0 && wanted.agentsMd === undefined) report.onlyOnServer("AGENTS.md", pages.agentsMd);
  else if (changed.length > 0) report.wait("Change AGENTS.md", pages.agentsMd, changed);

  const { policy } = configuration;
  if (wanted.policy) {
    const { place: _place, ...terms } = wanted.policy;
    if (!isSame(policy, terms))
      report.wait("Set the policy", pages.policy, difference(policy ? yamlOf(policy) : "", yamlOf(terms)));
  } else if (policy) report.onlyOnServer(`The policy ${policy.name}`, pages.policy);
}

function listExtras({ report, before: { configuration } }: Applying, wanted: Wanted): void {
  for (const folder of ["connections", ...areaSchema.options] as const) {
    const names = new Set([...wanted[folder].map(({ name }) => name), ...(folder === "agents" ? [MEMBERS] : [])]);
    for (const { name } of configuration[folder].filter((each) => !names.has(each.name)))
      if (folder === "connections") report.onlyOnServer(`The connection ${name}`, `/connections/${name}`);
      else report.onlyOnServer(`${folder}.${name}`, pageOf(folder, name));
  }
}

export async function apply(
  folder: string,
  options: ClientOptions & { dryRun?: boolean; rotateCredentials?: boolean },
) {
  const { dryRun = false, rotateCredentials = false } = options;
  const faults = createFaults();
  const wanted = await readFolder(folder, faults);
  // What refers to a file that could not be read would only add faults that are none.
  faults.throwIfAny();

  const server = await organizationAt(options);
  const before = await server.exported();
  const existing = new Map(before.configuration.connections.map((connection) => [connection.name, connection]));
  const onServer = new Map<string, Map<string, ServerOperation>>();
  for (const name of existing.keys()) onServer.set(name, await server.operationsOf(name));
  for (const connection of wanted.connections) {
    const sendsSecrets = !dryRun && (rotateCredentials || !existing.has(connection.name));
    await checkConnection(connection, existing.get(connection.name), sendsSecrets, faults);
  }
  const ordered = await orderedResources(wanted, before.configuration, onServer, faults);
  faults.throwIfAny();

  const applying: Applying = { server, before, report: createReport(before.consoleUrl, dryRun), missing: new Set() };
  // First, so that an organization that keeps no responses keeps none from the proofs.
  await applyOrganization(applying, wanted);
  for (const connection of wanted.connections)
    await applyConnection(applying, connection, onServer.get(connection.name) ?? new Map(), rotateCredentials);
  await applyResources(applying, wanted, ordered);
  listExtras(applying, wanted);
  applying.report.end();
}
