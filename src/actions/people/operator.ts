// What whoever runs the server can do from its command line, with no account.
import { z } from "zod";
import { listMembers } from "../../identity/members.ts";
import { findOrganization, listStandings } from "../../identity/organizations.ts";
import type { Actor } from "../../identity/principal.ts";
import { roleSchema } from "../../identity/roles.ts";
import {
  emailSchema,
  findPerson,
  hashPassword,
  insertPerson,
  passwordSchema,
  personName,
  setPassword,
} from "../../identity/users.ts";
import { CountersignError } from "../../platform/errors.ts";
import { parseInput, slug } from "../../platform/input.ts";
import type { Store } from "../../platform/store/store.ts";
import { changeLogger } from "../change.ts";
import { addMember, createOrganization } from "./join.ts";

const OPERATOR: Actor = { kind: "system", name: "Command line" };

type AskPassword = () => Promise<string>;

const newUserSchema = z.object({
  email: emailSchema,
  org: slug,
  role: z.string().toLowerCase().pipe(roleSchema),
  name: personName.optional(),
});

const hashed = async (ask: AskPassword) =>
  hashPassword(parseInput(z.object({ password: passwordSchema }), { password: await ask() }).password);

/** Someone who has an account already keeps their password, and is not asked for one. Gives a sentence on what was done. */
export async function addUser(store: Store, fields: unknown, askPassword: AskPassword): Promise<string> {
  const { email, org, role, name = email } = parseInput(newUserSchema, fields);
  const known = await findPerson(store.db, email);
  const passwordHash = known ? "" : await hashed(askPassword);
  await store.transaction(async (tx) => {
    const person = known ?? (await insertPerson(tx, name, email, passwordHash));
    const organization = (await findOrganization(tx, org)) ?? (await createOrganization(tx, org, OPERATOR));
    const member = (await listMembers(tx, organization.id)).find(({ userId }) => userId === person.userId);
    if (member?.role !== role) await addMember(tx, organization.id, person, role, OPERATOR);
  });
  return `${email} is now ${role} of ${org}.${known ? " They had an account already, and keep its password." : ""}`;
}

export async function resetPassword(store: Store, fields: unknown, askPassword: AskPassword): Promise<string> {
  const { email } = parseInput(z.object({ email: emailSchema }), fields);
  const person = await findPerson(store.db, email);
  if (!person)
    throw new CountersignError(
      "not_found",
      `Nobody here has the address ${email}. Check it, and --data or --database-url.`,
    );
  const passwordHash = await hashed(askPassword);
  await store.transaction(async (tx) => {
    await setPassword(tx, person.userId, passwordHash);
    for (const org of await listStandings(tx, person)) {
      if (org.role) await changeLogger(tx, org.id, OPERATOR)("member.password", email);
    }
  });
  return `${email} has a new password, and is signed out everywhere.`;
}
