// `apply` has an admin token's powers and no more. It checks every file before it changes anything, and deletes nothing.

import { MEMBERS } from "../../catalog/resources.ts";
import { areaSchema } from "../../configuration/schema.ts";
import type { ClientOptions } from "../options.ts";
import { applyConnection } from "./apply-connection.ts";
import { applyResources, resourcePage } from "./apply-resources.ts";
import type { Applying } from "./applying.ts";
import { checkConnection } from "./check-connection.ts";
import { createFaults } from "./faults.ts";
import { readFolder, type Wanted } from "./read.ts";
import { orderedResources } from "./references.ts";
import { isSame, normalizeText, toYaml } from "./render.ts";
import { createReport, difference } from "./report.ts";
import { connectToOrganization, type ServerOperation } from "./server.ts";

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
    if (!isSame(was, next)) report.wait("Change the settings", pages.settings, difference(toYaml(was), toYaml(next)));
  }

  const changed = difference(normalizeText(configuration.agentsMd), wanted.agentsMd ?? "");
  if (changed.length > 0 && wanted.agentsMd === undefined) report.onlyOnServer("AGENTS.md", pages.agentsMd);
  else if (changed.length > 0) report.wait("Change AGENTS.md", pages.agentsMd, changed);

  const { policy } = configuration;
  if (wanted.policy) {
    const { place: _place, ...terms } = wanted.policy;
    if (!isSame(policy, terms))
      report.wait("Set the policy", pages.policy, difference(policy ? toYaml(policy) : "", toYaml(terms)));
  } else if (policy) report.onlyOnServer(`The policy ${policy.name}`, pages.policy);
}

/** Reports the connections and resources that are on the server but have no file. */
function listExtras({ report, before: { configuration } }: Applying, wanted: Wanted): void {
  for (const folder of ["connections", ...areaSchema.options] as const) {
    const names = new Set([...wanted[folder].map(({ name }) => name), ...(folder === "agents" ? [MEMBERS] : [])]);
    for (const { name } of configuration[folder].filter((each) => !names.has(each.name)))
      if (folder === "connections") report.onlyOnServer(`The connection ${name}`, `/connections/${name}`);
      else report.onlyOnServer(`${folder}.${name}`, resourcePage(folder, name));
  }
}

/** Runs `countersign apply`. */
export async function apply(
  folder: string,
  options: ClientOptions & { dryRun?: boolean; rotateCredentials?: boolean },
) {
  const { dryRun = false, rotateCredentials = false } = options;
  const faults = createFaults();
  const wanted = await readFolder(folder, faults);
  // Stop here if a file could not be read, because every reference to it would be reported as a false error.
  faults.throwIfAny();

  const server = await connectToOrganization(options);
  const before = await server.exported();
  const existing = new Map(before.configuration.connections.map((connection) => [connection.name, connection]));
  const onServer = new Map<string, Map<string, ServerOperation>>();
  for (const name of existing.keys()) onServer.set(name, await server.listOperations(name));
  for (const connection of wanted.connections) {
    const sendsSecrets = !dryRun && (rotateCredentials || !existing.has(connection.name));
    await checkConnection(connection, existing.get(connection.name), sendsSecrets, faults);
  }
  const ordered = await orderedResources(wanted, before.configuration, onServer, faults);
  faults.throwIfAny();

  const applying: Applying = { server, before, report: createReport(before.consoleUrl, dryRun), missing: new Set() };
  // Settings come first, so that the proofs' responses are not stored if the files turn that off.
  await applyOrganization(applying, wanted);
  for (const connection of wanted.connections)
    await applyConnection(applying, connection, onServer.get(connection.name) ?? new Map(), rotateCredentials);
  await applyResources(applying, wanted, ordered);
  listExtras(applying, wanted);
  applying.report.end();
}
