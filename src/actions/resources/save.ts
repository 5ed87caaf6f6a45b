import { z } from "zod";
import { currentVersionOf, findResource, getVersion, saveVersion } from "../../catalog/resources.ts";
import { type Body, type ResourceKind, testSchema } from "../../catalog/versions.ts";
import { checkAtSave } from "../../impact/save-check.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { Db } from "../../platform/store/store.ts";
import { orgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { inResource } from "../schemas.ts";
import { type Lookup, type Warning, warningSchema, warningsOn } from "./grants.ts";
import { checkTermsAtSave } from "./term-checks.ts";

const MAX_TESTS = 20;

export const testsSchema = z.array(testSchema).max(MAX_TESTS).default([]);

export const inSave = inResource.extend({
  baseVersion: z
    .int()
    .min(0)
    .optional()
    .describe("The version that this edit started from, or 0 for a new one. If that is out of date, nothing is saved."),
});

export const saveAction = (kind: ResourceKind) =>
  orgAction({
    method: "PUT",
    path: `/${kind}s/{name}`,
    summary: `Save a new version of the ${kind}, as a draft`,
    ability: "configure",
    tokens: ["admin"],
  }).output(z.object({ version: z.number(), warnings: z.array(warningSchema) }));

/** A save replaces the whole, so one that started from an outdated version would undo somebody else's change. */
async function requireBase(tx: Db, orgId: string, kind: ResourceKind, name: string, baseVersion: number) {
  const resource = await findResource(tx, orgId, kind, name);
  const currentVersion = resource ? currentVersionOf(resource) : 0;
  if (currentVersion === baseVersion) return;
  const refuse = (message: string) => new CountersignError("edit_conflict", message, { currentVersion });
  if (!resource) throw refuse(`There is no ${kind} named ${name}. Give baseVersion 0 to create it.`);
  if (baseVersion === 0) throw refuse(`The ${kind} ${name} exists already. Choose another name.`);
  const happened =
    currentVersion === resource.latestVersion && currentVersion > baseVersion
      ? `${(await getVersion(tx, resource)).createdBy} saved version ${currentVersion} of ${name}`
      : `${name} was changed to version ${currentVersion}`;
  throw refuse(
    `${happened} while you were editing version ${baseVersion}, so nothing was saved. Look at version ${currentVersion}, and make your change there.`,
  );
}

/** `build` turns what was written into a version's body, or throws. */
export async function save(
  context: OrgContext,
  { name, baseVersion }: z.infer<typeof inSave>,
  build: (lookup: Lookup) => Promise<{ body: Body; warnings?: Warning[] }>,
) {
  const { services, org, principal } = context;
  const snapshot = await services.snapshots.current(org.id);
  const lookup = { db: services.store.db, snapshot };
  const { body, warnings = [] } = await build(lookup);
  const terms = await checkTermsAtSave(lookup, name, body);
  const fields = body.kind === "agent" ? [] : await checkAtSave(services.store.db, snapshot, name, body);
  return change(context, async (tx, log) => {
    if (baseVersion !== undefined) await requireBase(tx, org.id, body.kind, name, baseVersion);
    const { latestVersion: version } = await saveVersion(tx, org.id, name, body, principal.name);
    await log(`${body.kind}.save`, name, { version });
    return { version, warnings: [...warningsOn(snapshot, body.grants), ...warnings, ...terms, ...fields] };
  });
}
