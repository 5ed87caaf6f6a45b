// What whoever runs the server can do from its command line, with no account.
import { z } from "zod";
import { findOrganization } from "../../identity/organizations.ts";
import type { Actor } from "../../identity/principal.ts";
import { roleSchema } from "../../identity/roles.ts";
import { removeTwoFactor } from "../../identity/two-factor.ts";
import {
  addPassword,
  emailSchema,
  findPerson,
  hashPassword,
  insertPerson,
  passwordSchema,
  personName,
  setPassword,
  signInMethodsOf,
} from "../../identity/users.ts";
import { CountersignError } from "../../platform/errors.ts";
import { parseInput, slug } from "../../platform/input.ts";
import type { Store } from "../../platform/store/store.ts";
import { logAccountChange } from "./account-changes.ts";
import { addMember, createOrganization } from "./join.ts";

export const OPERATOR: Actor = { kind: "system", name: "Command line" };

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
    await addMember(tx, organization.id, person, role, OPERATOR);
  });
  return `${email} is now ${role} of ${org}.${known ? " They had an account already, and keep its password." : ""}`;
}

async function personNamed(store: Store, fields: unknown) {
  const { email } = parseInput(z.object({ email: emailSchema }), fields);
  const person = await findPerson(store.db, email);
  if (!person)
    throw new CountersignError(
      "not_found",
      `Nobody here has the address ${email}. Check it, and --data or --database-url.`,
    );
  return { ...person, ...(await signInMethodsOf(store.db, person.userId)) };
}

/** The one way that someone who joined by single sign-on gets a password. */
export async function resetPassword(store: Store, fields: unknown, askPassword: AskPassword): Promise<string> {
  const { userId, email, password, twoFactor } = await personNamed(store, fields);
  const passwordHash = await hashed(askPassword);
  await store.transaction(async (tx) => {
    if (!password) await addPassword(tx, userId, passwordHash);
    await setPassword(tx, userId, passwordHash);
    await logAccountChange(tx, OPERATOR, userId, "member.password");
  });
  return `${email} has a new password, and is signed out everywhere.${twoFactor ? " Their two-factor codes stay on." : ""}`;
}

export async function resetTwoFactor(store: Store, fields: unknown): Promise<string> {
  const { userId, email, twoFactor } = await personNamed(store, fields);
  if (!twoFactor) return `${email} does not use two-factor codes. Nothing was changed.`;
  await store.transaction(async (tx) => {
    await removeTwoFactor(tx, userId);
    await logAccountChange(tx, OPERATOR, userId, "member.two_factor", { state: "off" });
  });
  return `${email} now signs in with their password alone, and is signed out everywhere.`;
}
