import { z } from "zod";
import { saveVersion } from "../../catalog/resources.ts";
import { type Body, type ResourceKind, testSchema } from "../../catalog/versions.ts";
import { checkAtSave } from "../../impact/save-check.ts";
import { orgAction } from "../action.ts";
import { change, type OrgContext } from "../change.ts";
import { type Lookup, type Warning, warningSchema, warningsOn } from "./grants.ts";

const MAX_TESTS = 20;

export const testsSchema = z.array(testSchema).max(MAX_TESTS).default([]);

export const saveAction = (kind: ResourceKind) =>
  orgAction({
    method: "PUT",
    path: `/${kind}s/{name}`,
    summary: `Save a new version of the ${kind}, as a draft`,
    ability: "configure",
    tokens: ["admin"],
  }).output(z.object({ version: z.number(), warnings: z.array(warningSchema) }));

/** `build` turns what was written into a version's body, or throws. */
export async function save(
  context: OrgContext,
  name: string,
  build: (lookup: Lookup) => Promise<{ body: Body; warnings?: Warning[] }>,
) {
  const { gate, org, principal } = context;
  const snapshot = await gate.snapshots.current(org.id);
  const { body, warnings = [] } = await build({ db: gate.store.db, snapshot });
  const fields = body.kind === "agent" ? [] : await checkAtSave(gate.store.db, snapshot, body);
  return change(context, async (tx, log) => {
    const { latestVersion: version } = await saveVersion(tx, org.id, name, body, principal.name);
    await log(`${body.kind}.save`, name, { version });
    return { version, warnings: [...warningsOn(snapshot, body.grants), ...warnings, ...fields] };
  });
}
