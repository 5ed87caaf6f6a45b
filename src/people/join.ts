import { createWithMembersAgent } from "../catalog/resources.ts";
import { listMembers, setRole } from "../identity/members.ts";
import { listStandings, lockOrganization } from "../identity/organizations.ts";
import { type Actor, actorOf, type Person } from "../identity/principal.ts";
import type { Role } from "../identity/roles.ts";
import { checkSetupSecret, spendSetupLinks } from "../identity/setup-link.ts";
import { hashPassword, insertPerson } from "../identity/users.ts";
import { changeLogger } from "../log/changes.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Db, Store } from "../platform/store/store.ts";

/** Gives a person a role in an organization, or changes their role, and logs the change. */
export async function addMember(tx: Db, orgId: string, person: Person, role: Role, by: Actor): Promise<void> {
  await lockOrganization(tx, orgId, { raiseRevision: true });
  const from = (await listMembers(tx, orgId)).find(({ userId }) => userId === person.userId)?.role;
  if (from === role) return;
  await setRole(tx, orgId, person.userId, role);
  await changeLogger(tx, orgId, by)(from ? "member.update" : "member.add", person.email, { from, role });
}

export async function createOrganization(tx: Db, name: string, by: Actor) {
  const organization = await createWithMembersAgent(tx, name);
  await changeLogger(tx, organization.id, by)("organization.create", name);
  return organization;
}

/** Creates an organization with this person as its Admin. */
async function createWithAdmin(tx: Db, name: string, person: Person) {
  const organization = await createOrganization(tx, name, actorOf(person));
  await addMember(tx, organization.id, person, "admin", actorOf(person));
  return organization;
}

/** Creates another organization for a person who is already an Admin of one. */
export async function createOwnOrganization(store: Store, person: Person, name: string) {
  // An Admin can make this server call any address, so an invitation as a Reader must not be a way to become an Admin.
  if (!(await listStandings(store.db, person)).some(({ role }) => role === "admin"))
    throw new CountersignError("forbidden", "Only an existing Admin can create an organization. Ask an Admin.");
  return store.transaction((tx) => createWithAdmin(tx, name, person));
}

type SetupForm = Record<"secret" | "name" | "email" | "password" | "organization", string>;

/** Uses the setup link to create the first account and its organization. */
export async function completeSetup(store: Store, { secret, name, email, password, organization }: SetupForm) {
  await checkSetupSecret(store.db, secret);
  const passwordHash = await hashPassword(password);
  return store.transaction(async (tx) => {
    await spendSetupLinks(tx);
    // The address counts as proved, because only the operator has the link.
    const person = await insertPerson(tx, { name, email, addressProved: true }, passwordHash);
    return { organization: (await createWithAdmin(tx, organization, person)).name };
  });
}
