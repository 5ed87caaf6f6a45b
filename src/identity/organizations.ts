import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { createKeyedSemaphore } from "../platform/semaphore.ts";
import { compileRowQuery, compileRowsQuery } from "../platform/store/compiled.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { membershipsClosedTo, orgIdsClosedTo } from "./access-ends.ts";
import { requireUnpaused } from "./pause.ts";
import type { Principal } from "./principal.ts";
import type { Role } from "./roles.ts";

export interface Organization {
  id: string;
  name: string;
  public: boolean;
  /**
   * True from a restore until a person resumes the organization. Meanwhile tokens are refused, and policy approves
   * nothing.
   */
  paused: boolean;
  agentsMd: string;
  /** Whether samples of recent responses are stored. Shapes are always stored. */
  keepsResponses: boolean;
  /** Whether someone other than the person who asked must approve. */
  secondPerson: boolean;
  /** Whether approving money needs a fresh sign-in. */
  freshSignIn: boolean;
  /** How long after a write has ended its contents are erased. Null keeps them. */
  eraseWritesAfterDays: number | null;
  /** A counter that every change of configuration increments, in that change's transaction. */
  revision: number;
  createdAt: number;
}

declare module "../platform/store/store.ts" {
  interface Tables {
    organizations: Organization;
  }
}

/**
 * An organization together with one principal's role in it. The role is null for an agent, and for a visitor to a
 * public organization.
 */
export interface Standing {
  id: string;
  name: string;
  public: boolean;
  paused: boolean;
  role: Role | null;
}

export async function insertOrganization(tx: Db, name: string): Promise<Organization> {
  const organization = {
    id: newId("org"),
    name,
    paused: false,
    public: false,
    agentsMd: "",
    keepsResponses: true,
    secondPerson: false,
    freshSignIn: false,
    eraseWritesAfterDays: null,
    revision: 0,
    createdAt: Date.now(),
  };
  const { numInsertedOrUpdatedRows } = await tx
    .insertInto("organizations")
    .values(organization)
    .onConflict((conflict) => conflict.column("name").doNothing())
    .executeTakeFirstOrThrow();
  if (!numInsertedOrUpdatedRows)
    throw new CountersignError("already_exists", `The name ${name} is taken. Choose another.`);
  return organization;
}

export const findOrganization = (db: Db, name: string) =>
  db.selectFrom("organizations").selectAll().where("name", "=", name).executeTakeFirst();

export const getOrganization = (db: Db, id: string) =>
  db.selectFrom("organizations").selectAll().where("id", "=", id).executeTakeFirstOrThrow();

export async function updateOrganization(
  tx: Db,
  id: string,
  changes: Partial<Omit<Organization, "id" | "name" | "revision" | "createdAt">>,
) {
  await tx.updateTable("organizations").set(changes).where("id", "=", id).execute();
}

const revisionById = compileRowQuery((db, id: string) =>
  db.selectFrom("organizations").select("revision").where("id", "=", id),
);

/** Returns the organization's revision, or -1 if the organization does not exist. */
export const readRevision = async (db: Db, id: string): Promise<number> => (await revisionById(db, id))?.revision ?? -1;

/**
 * Locks the organization's row until the transaction ends, which serializes its changes and its writes. Returns the
 * revision.
 */
export async function lockOrganization(
  tx: Db,
  id: string,
  { raiseRevision }: { raiseRevision: boolean },
): Promise<number> {
  const { revision } = await tx
    .updateTable("organizations")
    .set((row) => ({ revision: row("revision", "+", raiseRevision ? 1 : 0) }))
    .where("id", "=", id)
    .returning("revision")
    .executeTakeFirstOrThrow();
  return revision;
}

/**
 * At most two transactions for each organization hold or await its lock. The rest wait in memory, so that one busy
 * organization cannot take all the store's connections.
 */
const acquireLockSlot = createKeyedSemaphore(2);

/** Runs `work` in a transaction that begins by locking the organization. */
export async function whileLocked<Result>(
  store: Store,
  id: string,
  options: { raiseRevision: boolean },
  work: (tx: Db, revision: number) => Promise<Result>,
): Promise<Result> {
  const release = await acquireLockSlot(id);
  return store.transaction(async (tx) => work(tx, await lockOrganization(tx, id, options))).finally(release);
}

/**
 * Flattens any kind of principal into the parameters of one query. The empty id is a placeholder that matches no row.
 */
function toViewer(principal: Principal) {
  if (principal.kind === "agent")
    return { userId: "", tokenId: "", issuedAt: 0, onlyOrgId: principal.orgId, agentOrgId: principal.orgId };
  const { userId, issuedAt = 0 } = principal;
  const token = principal.kind === "person" ? undefined : principal;
  return { userId, tokenId: token?.tokenId ?? "", issuedAt, onlyOrgId: token?.orgId ?? null, agentOrgId: "" };
}
type Viewer = ReturnType<typeof toViewer>;

const visibleTo = (db: Db, viewer: Viewer) =>
  db
    .selectFrom("organizations")
    .leftJoin("members", (join) =>
      join
        .onRef("members.orgId", "=", "organizations.id")
        .on("members.userId", "=", viewer.userId)
        .on("members.orgId", "not in", (from) => orgIdsClosedTo(from, viewer)),
    )
    .select(["id", "name", "public", "paused", "role"])
    .where((row) => row("id", "=", row.fn.coalesce(row.val(viewer.onlyOrgId), "id")))
    .where((row) => row.or([row("role", "is not", null), row.ref("public"), row("id", "=", viewer.agentOrgId)]));

/** Lists the parameters in the order in which `visibleTo` uses them. */
function toParameters({ userId, tokenId, issuedAt, onlyOrgId, agentOrgId }: Viewer) {
  return [userId, tokenId, userId, issuedAt, onlyOrgId, agentOrgId];
}

const allVisible = compileRowsQuery((db, viewer: Viewer) => visibleTo(db, viewer).orderBy("name"), toParameters);

const visibleNamed = compileRowsQuery(
  (db, { viewer, nameOrId }: { viewer: Viewer; nameOrId: string }) =>
    visibleTo(db, viewer).where((row) => row.or([row("name", "=", nameOrId), row("id", "=", nameOrId)])),
  ({ viewer, nameOrId }) => [...toParameters(viewer), nameOrId, nameOrId],
);

/** Lists the organizations that the principal may see, with its role in each. */
export const listStandings = (db: Db, principal: Principal): Promise<Standing[]> => allVisible(db, toViewer(principal));

/**
 * Returns the organization with the principal's role in it. An organization that the principal may not see gives the
 * same error as one that does not exist. Also throws if the organization is paused for this principal.
 */
export async function getStanding(db: Db, principal: Principal, nameOrId: string): Promise<Standing> {
  const matches = await visibleNamed(db, { viewer: toViewer(principal), nameOrId });
  const standing = matches.find(({ id }) => id === nameOrId) ?? matches[0];
  if (standing) {
    requireUnpaused(principal, standing);
    return standing;
  }
  const closed = principal.kind === "agent" ? [] : await membershipsClosedTo(db, principal);
  const ended = closed.find(({ id, name }) => id === nameOrId || name === nameOrId);
  if (ended && principal.kind === "person") {
    const message = `You signed in before you were removed from ${ended.name} and added back. Sign in again to open it.`;
    throw new CountersignError("unauthenticated", message);
  }
  if (ended) throw new CountersignError("not_found", `This token no longer reaches ${nameOrId}. Get a new one.`);
  const message = `You have no organization named ${nameOrId}. Check the name, or ask its Admin for an invitation.`;
  throw new CountersignError("not_found", message);
}
