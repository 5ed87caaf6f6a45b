import { z } from "zod";
import {
  discardDraft,
  draftOf,
  editBaseVersion,
  findResource,
  getVersion,
  type Resource,
  saveVersion,
} from "../catalog/resources.ts";
import { type Body, type ResourceKind, testSchema } from "../catalog/versions.ts";
import type { Actor } from "../identity/principal.ts";
import { checkAtSave } from "../impact/save-check.ts";
import type { SaveNote } from "../impact/save-notes.ts";
import type { LogChange } from "../log/changes.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db } from "../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../writes/index.ts";
import { type Lookup, notEnabledWarnings, type Warning } from "./grants.ts";
import { checkTermsAtSave } from "./term-checks.ts";
import { unusedOutputWarnings } from "./tests.ts";

const MAX_TESTS = 20;

export const testsSchema = z.array(testSchema).max(MAX_TESTS).default([]);

/**
 * Refuses a save that started from an outdated version. A save replaces the whole body, so it would undo someone's
 * change.
 */
async function requireCurrentBase(tx: Db, orgId: string, kind: ResourceKind, name: string, baseVersion: number) {
  const resource = await findResource(tx, orgId, kind, name);
  const currentVersion = resource ? editBaseVersion(resource) : 0;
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

/** A new version's body, with the warnings that came up while building it and the mistakes in its calls. */
export type Built = { body: Body; warnings?: Warning[]; mistakes?: SaveNote[] };

interface Saving {
  name: string;
  baseVersion?: number | undefined;
  keepMistakes?: boolean | undefined;
}

/** Saves a new draft version. `build` turns the author's input into the version's body, or throws. */
export async function saveResource(
  services: WriteServices,
  actor: Actor,
  orgId: string,
  { name, baseVersion, keepMistakes }: Saving,
  build: (lookup: Lookup) => Promise<Built>,
) {
  const snapshot = await services.snapshots.current(orgId);
  const lookup = { db: services.store.db, snapshot };
  const { body, warnings = [], mistakes = [] } = await build(lookup);
  const ofCalls = keepMistakes ? mistakes.map((note) => ({ ...note, isCertain: false })) : mistakes;
  const terms = await checkTermsAtSave(lookup, name, body);
  const fields =
    body.kind === "agent"
      ? []
      : [
          ...(await checkAtSave(services.store.db, snapshot, name, body, ofCalls)),
          ...unusedOutputWarnings(snapshot, body),
        ];
  return changeConfig(services, actor, orgId, async (tx, log) => {
    if (baseVersion !== undefined) await requireCurrentBase(tx, orgId, body.kind, name, baseVersion);
    const { latestVersion: version } = await saveVersion(tx, orgId, name, body, actor.name);
    await log(`${body.kind}.save`, name, { version });
    return { version, warnings: [...notEnabledWarnings(snapshot, body.grants), ...warnings, ...terms, ...fields] };
  });
}

/**
 * Discards a resource's draft, so that edits start from the live version. `seenDraft` is the draft that the caller saw.
 */
export async function revertToLive(tx: Db, log: LogChange, resource: Resource, seenDraft: number | undefined) {
  const { kind, name, liveVersion } = resource;
  const draft = draftOf(resource);
  if (liveVersion === null) {
    const message = `${name} has never been live, so there is no version to go back to. Its draft has no effect.`;
    throw new CountersignError("invalid_state", message);
  }
  if (draft === null) return { version: liveVersion };
  if (seenDraft !== undefined && seenDraft !== draft) {
    const message = `The draft of ${name} is now version ${draft}, so nothing was discarded. Look at that version first.`;
    throw new CountersignError("edit_conflict", message);
  }
  await discardDraft(tx, resource);
  await log(`${kind}.discard`, name, { version: draft });
  return { version: liveVersion };
}
