import { z } from "zod";
import { grantKey } from "../catalog/grants.ts";
import { policyRulesSchema } from "../catalog/policy.ts";
import { editBaseVersion, getVersion, listResources } from "../catalog/resources.ts";
import { liveByName } from "../catalog/snapshot.ts";
import { isOfKind, type ResourceKind } from "../catalog/versions.ts";
import { getOrganization } from "../identity/organizations.ts";
import { agentView } from "../resources/agents.ts";
import { toResourceEntry } from "../resources/grants.ts";
import { scriptView } from "../resources/scripts.ts";
import { testsView } from "../resources/tests.ts";
import type { WriteServices } from "../writes/index.ts";
import { byName, exportConnections } from "./connections.ts";
import type { Export } from "./schema.ts";

/** Reads an organization's whole configuration. A resource that has a draft is exported as its draft. */
export async function exportConfiguration(services: WriteServices, orgId: string): Promise<Export> {
  const { db } = services.store;
  const org = await getOrganization(db, orgId);
  const snapshot = await services.snapshots.current(orgId);
  const held = new Set<string>();
  const drafts: Export["drafts"] = [];
  const numbers: Export["versions"] = {};

  async function latest<Kind extends ResourceKind>(kind: Kind) {
    const versions = await Array.fromAsync((await listResources(db, orgId, kind)).sort(byName), async (resource) => {
      const live = liveByName(snapshot, kind).get(resource.name);
      const isLive = resource.liveVersion === editBaseVersion(resource) && live?.version === resource.liveVersion;
      const version = isLive ? live : await getVersion(db, resource);
      numbers[`${kind}s.${resource.name}`] = version.version;
      for (const grant of version.body.grants) held.add(grantKey(grant));
      if (resource.liveVersion !== version.version)
        drafts.push({ area: `${resource.kind}s`, name: resource.name, passed: version.lastTest?.passed ?? null });
      return version;
    });
    return versions.filter((version) => isOfKind(version, kind));
  }

  const functions = (await latest("function")).map(({ name, body: { source, tests } }) => ({
    name,
    source,
    tests: testsView(snapshot, tests),
  }));
  const scripts = (await latest("script")).map(({ name, body }) => {
    const { description, stages, output, tests } = scriptView(snapshot, body);
    return { name, description, stages, output, tests };
  });
  const agents = (await latest("agent")).map(({ name, body }) => {
    const { instructions, script, grants, triggers } = agentView(snapshot, body);
    const resources = grants.map((grant) => toResourceEntry(snapshot, grant));
    return { name, instructions, resources, script, ...(triggers.length > 0 && { triggers }) };
  });

  const consoleUrl = `${services.publicUrl}/orgs/${org.name}`;
  const { connections, proofs } = await exportConnections(services, orgId, held, consoleUrl);
  const { agentsMd, secondPerson, freshSignIn, keepsResponses, eraseWritesAfterDays } = org;
  // Parsing drops the policy's version, author and time.
  const policy = snapshot.policy && z.object(policyRulesSchema.shape).parse(snapshot.policy);
  const erasure = eraseWritesAfterDays !== null && { eraseWritesAfterDays };
  const settings = { public: org.public, secondPerson, freshSignIn, keepsResponses, ...erasure };
  const configuration = { settings, agentsMd, policy, connections, functions, scripts, agents };
  return { configuration, consoleUrl, proofs, drafts, versions: numbers };
}
