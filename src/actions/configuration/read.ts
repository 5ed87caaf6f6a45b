import { grantKey } from "../../catalog/grants.ts";
import { getVersion, listResources } from "../../catalog/resources.ts";
import { isOfKind, type ResourceKind } from "../../catalog/versions.ts";
import { getOrganization } from "../../identity/organizations.ts";
import { toResourceEntry } from "../../resources/grants.ts";
import { scriptView } from "../../resources/scripts.ts";
import { orgAction } from "../action.ts";
import { inOrg } from "../schemas.ts";
import { byName, configuredConnections } from "./connections.ts";
import { type Export, exportSchema } from "./schema.ts";

export const get = orgAction({
  method: "GET",
  path: "/configuration",
  summary: "Read the whole configuration, with a variable in place of each secret",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg)
  .output(exportSchema)
  .handler(async ({ context }) => {
    const { services, org } = context;
    const { db } = services.store;
    const snapshot = await services.snapshots.current(org.id);
    const held = new Set<string>();
    const drafts: Export["drafts"] = [];
    const numbers: Export["versions"] = {};

    async function current<Kind extends ResourceKind>(kind: Kind) {
      const versions = await Array.fromAsync((await listResources(db, org.id, kind)).sort(byName), async (resource) => {
        const version = await getVersion(db, resource);
        numbers[`${kind}s.${resource.name}`] = version.version;
        for (const grant of version.body.grants) held.add(grantKey(grant));
        if (resource.liveVersion !== version.version)
          drafts.push({ area: `${resource.kind}s`, name: resource.name, passed: version.lastTest?.passed ?? null });
        return version;
      });
      return versions.filter((version) => isOfKind(version, kind));
    }

    const functions = (await current("function")).map(({ name, body: { source, tests } }) => ({ name, source, tests }));
    const scripts = (await current("script")).map(({ name, body }) => {
      const { description, stages, output, tests } = scriptView(snapshot, body);
      return { name, description, stages, output, tests };
    });
    const agents = (await current("agent")).map(({ name, body: { instructions, script, grants } }) => ({
      name,
      instructions,
      resources: grants.map((grant) => toResourceEntry(snapshot, grant)),
      script,
    }));

    const consoleUrl = `${services.publicUrl}/orgs/${org.name}`;
    const { connections, proofs } = await configuredConnections(context, held, consoleUrl);
    const {
      agentsMd,
      public: isPublic,
      secondPerson,
      freshSignIn,
      keepsResponses,
      eraseWritesAfterDays,
    } = await getOrganization(db, org.id);
    const { policy: set } = snapshot;
    const policy = set && {
      name: set.name,
      classes: set.classes,
      delaySeconds: set.delaySeconds,
      holders: set.holders,
      dailyCount: set.dailyCount,
    };
    const settings = {
      public: isPublic,
      secondPerson,
      freshSignIn,
      keepsResponses,
      ...(eraseWritesAfterDays !== null && { eraseWritesAfterDays }),
    };
    const configuration = { settings, agentsMd, policy, connections, functions, scripts, agents };
    return { configuration, consoleUrl, proofs, drafts, versions: numbers };
  });
