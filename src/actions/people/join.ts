import { foundOrganization } from "../../catalog/resources.ts";
import { listMembers, setRole } from "../../identity/members.ts";
import { lockOrganization } from "../../identity/organizations.ts";
import type { Actor, Person } from "../../identity/principal.ts";
import type { Role } from "../../identity/roles.ts";
import { changeLogger } from "../../log/changes.ts";
import type { Db } from "../../platform/store/store.ts";

export async function addMember(tx: Db, orgId: string, person: Person, role: Role, by: Actor): Promise<void> {
  await lockOrganization(tx, orgId, { raiseRevision: true });
  const from = (await listMembers(tx, orgId)).find(({ userId }) => userId === person.userId)?.role;
  if (from === role) return;
  await setRole(tx, orgId, person.userId, role);
  await changeLogger(tx, orgId, by)(from ? "member.update" : "member.add", person.email, { from, role });
}

export async function createOrganization(tx: Db, name: string, by: Actor) {
  const organization = await foundOrganization(tx, name);
  await changeLogger(tx, organization.id, by)("organization.create", name);
  return organization;
}
