// Stores agents, functions and scripts. Saving creates a new immutable version, and one version is live. Edits start
// from the draft, or from the live version if there is no draft, so later edits build on a rollback.
import type { Generated } from "kysely";
import { insertOrganization } from "../identity/organizations.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { storedJson } from "../platform/numbers.ts";
import type { Db, Json } from "../platform/store/store.ts";
import { type Body, isOfKind, type LastTest, type ResourceKind, type Version } from "./versions.ts";

/** The built-in agent that stands for members and their own assistants. */
export const MEMBERS = "members";

export interface Resource<Kind extends ResourceKind = ResourceKind> {
  id: string;
  orgId: string;
  kind: Kind;
  name: string;
  latestVersion: number;
  liveVersion: number | null;
  /**
   * The oldest draft version. The drafts are the versions from this one to `latestVersion`. Null if there is no draft.
   */
  firstDraft: number | null;
}

/** Returns the number of the newest draft version, or null if there is no draft. */
export const draftOf = ({ firstDraft, latestVersion }: Resource): number | null =>
  firstDraft === null ? null : latestVersion;

/** Returns the number of the version that the next edit starts from. */
export const editBaseVersion = (resource: Resource): number =>
  draftOf(resource) ?? resource.liveVersion ?? resource.latestVersion;

declare module "../platform/store/store.ts" {
  interface Tables {
    resources: Resource;
    versions: Omit<Version, "name" | "body" | "lastTest" | "lostOutputs"> & {
      body: Json<Body>;
      lastTest: Json<LastTest | null>;
      lostOutputs: Json<string[] | null>;
      /** 1 if an earlier release computed the version's lineage, which must be computed again. */
      needsAnalysis: Generated<number>;
    };
  }
}

const ofKind = (db: Db, orgId: string, kind: ResourceKind) =>
  db.selectFrom("resources").selectAll().where("orgId", "=", orgId).where("kind", "=", kind);

export const listResources = (db: Db, orgId: string, kind: ResourceKind): Promise<Resource[]> =>
  ofKind(db, orgId, kind).execute();

export async function findResource<Kind extends ResourceKind>(
  db: Db,
  orgId: string,
  kind: Kind,
  name: string,
): Promise<Resource<Kind> | undefined> {
  const found = await ofKind(db, orgId, kind).where("name", "=", name).executeTakeFirst();
  return found && { ...found, kind };
}

export async function getResource<Kind extends ResourceKind>(db: Db, orgId: string, kind: Kind, name: string) {
  const found = await findResource(db, orgId, kind, name);
  if (!found) throw new CountersignError("not_found", `There is no ${kind} named ${name}. Check the list of ${kind}s.`);
  return found;
}

/** Saves a new version, and the resource too if it is new. Nothing goes live. */
export async function saveVersion(
  tx: Db,
  orgId: string,
  name: string,
  body: Body,
  createdBy: string,
): Promise<Resource> {
  const resource = await tx
    .insertInto("resources")
    .values({ id: newId("res"), orgId, kind: body.kind, name, latestVersion: 1, firstDraft: 1 })
    .onConflict((conflict) =>
      conflict.columns(["orgId", "kind", "name"]).doUpdateSet((row) => ({
        latestVersion: row("resources.latestVersion", "+", 1),
        firstDraft: row.fn.coalesce("resources.firstDraft", row("resources.latestVersion", "+", 1)),
      })),
    )
    .returningAll()
    .executeTakeFirstOrThrow();
  const { id: resourceId, latestVersion: version } = resource;
  await tx
    .insertInto("versions")
    .values({ resourceId, version, body: storedJson(body), createdBy, createdAt: Date.now() })
    .execute();
  return resource;
}

const versions = (db: Db) =>
  db.selectFrom("versions").innerJoin("resources", "resources.id", "resourceId").selectAll("versions").select("name");

/** Lists up to `count` versions with a number below `before`, newest first. */
export async function versionsBefore<Kind extends ResourceKind>(
  db: Db,
  { id, kind }: Resource<Kind>,
  before: number,
  count: number,
): Promise<Version<Kind>[]> {
  const rows: Version[] = await versions(db)
    .where("resourceId", "=", id)
    .where("version", "<", before)
    .orderBy("version", "desc")
    .limit(count)
    .execute();
  return rows.filter((row) => isOfKind(row, kind));
}

export async function getVersion<Kind extends ResourceKind>(
  db: Db,
  resource: Resource<Kind>,
  version = editBaseVersion(resource),
): Promise<Version<Kind>> {
  const { name, latestVersion } = resource;
  const [found] = version > latestVersion ? [] : await versionsBefore(db, resource, version + 1, 1);
  if (!found)
    throw new CountersignError("not_found", `${name} has no version ${version}. Its newest is ${latestVersion}.`);
  return found;
}

/** Returns true if making `version` live keeps the draft, which is so if the draft was built on that version. */
export const keepsDraft = ({ firstDraft, latestVersion, liveVersion }: Resource, version: number): boolean =>
  firstDraft !== null && version < latestVersion && (version >= firstDraft || version === liveVersion);

export async function makeLive(tx: Db, resource: Resource, version: number): Promise<void> {
  const firstDraft = keepsDraft(resource, version) ? Math.max(version + 1, resource.firstDraft ?? 0) : null;
  await tx.updateTable("resources").set({ liveVersion: version, firstDraft }).where("id", "=", resource.id).execute();
}

/** Marks the resource as having no draft. The draft's versions stay in the list of versions. */
export async function discardDraft(tx: Db, { id }: Resource): Promise<void> {
  await tx.updateTable("resources").set({ firstDraft: null }).where("id", "=", id).execute();
}

export async function recordLostOutputs(tx: Db, { resourceId, version, lostOutputs }: Version): Promise<void> {
  await tx
    .updateTable("versions")
    .set({ lostOutputs: lostOutputs && JSON.stringify(lostOutputs) })
    .where((row) => row.and({ resourceId, version }))
    .execute();
}

export async function recordTest(tx: Db, { resourceId, version }: Version, lastTest: LastTest): Promise<void> {
  await tx
    .updateTable("versions")
    .set({ lastTest: JSON.stringify(lastTest) })
    .where((row) => row.and({ resourceId, version }))
    .execute();
}

const FETCHED_ONE_BY_ONE = 500;

/** Reads the organization's live versions. Versions that are already in `known` are not read again. */
export async function liveVersions(db: Db, orgId: string, known: Map<string, Version>): Promise<Version[]> {
  const live = await db
    .selectFrom("resources")
    .select(["id", "liveVersion"])
    .where("orgId", "=", orgId)
    .where("liveVersion", "is not", null)
    .orderBy("name")
    .execute();
  const stale = live.filter(({ id, liveVersion }) => known.get(id)?.version !== liveVersion).map(({ id }) => id);
  const query = versions(db).where("orgId", "=", orgId).whereRef("version", "=", "liveVersion");
  const read: Version[] =
    stale.length === 0
      ? []
      : await (stale.length > FETCHED_ONE_BY_ONE ? query : query.where("resourceId", "in", stale)).execute();
  const fresh = new Map(read.map((version) => [version.resourceId, version]));
  return live.flatMap(({ id }) => fresh.get(id) ?? known.get(id) ?? []);
}

/** Creates an organization with its `members` agent, which is live and holds nothing. */
export async function createWithMembersAgent(tx: Db, name: string) {
  const organization = await insertOrganization(tx, name);
  const body: Body = { kind: "agent", instructions: "", script: null, grants: [] };
  await makeLive(tx, await saveVersion(tx, organization.id, MEMBERS, body, "Countersign"), 1);
  return organization;
}
