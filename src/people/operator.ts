// The `user` commands, which the server's operator runs from the command line without an account.
import { z } from "zod";
import { hasBeenMember } from "../identity/members.ts";
import { findOrganization } from "../identity/organizations.ts";
import type { Actor, Person } from "../identity/principal.ts";
import { roleSchema } from "../identity/roles.ts";
import { removeTwoFactor } from "../identity/two-factor.ts";
import {
  emailSchema,
  findPerson,
  getSignInMethods,
  hashPassword,
  insertPerson,
  markAddressProved,
  passwordSchema,
  personName,
} from "../identity/users.ts";
import { CountersignError } from "../platform/errors.ts";
import { parseInput, slug } from "../platform/input.ts";
import { defaultLimits } from "../platform/limits.ts";
import type { Db, Store } from "../platform/store/store.ts";
import { cancelWritesThatLostAccess } from "../writes/index.ts";
import { logAccountChange, reclaimAccount, type WriteMover } from "./end-access.ts";
import { addMember, createOrganization } from "./join.ts";

/** The actor that the log names for changes made from the command line. */
export const OPERATOR: Actor = { kind: "system", name: "Command line" };

type AskPassword = (prompt?: string) => Promise<string>;

/**
 * A command runs no jobs. Skipping them is safe, because servers sweep writes every minute even if no sweep is booked.
 */
const NO_SERVER: WriteMover = {
  limits: defaultLimits,
  jobs: { async book() {}, hurry() {}, async start() {}, async stop() {}, async close() {} },
};

const newUserSchema = z.object({
  email: emailSchema,
  org: slug,
  role: z.string().toLowerCase().pipe(roleSchema),
  name: personName.optional(),
  keepPassword: z.boolean().default(false),
});

const checkAndHash = (password: string) =>
  hashPassword(parseInput(z.object({ password: passwordSchema }), { password }).password);

/** Sets a new password and reclaims the account. Returns a message that says which access has ended. */
async function giveNewPassword(tx: Db, { userId }: Person, passwordHash: string): Promise<string> {
  const { twoFactor, addressProved } = await getSignInMethods(tx, userId);
  await reclaimAccount(tx, NO_SERVER, userId, { passwordHash, keepsTwoFactor: false });
  if (twoFactor) await logAccountChange(tx, OPERATOR, userId, "member.two_factor", { state: "off" });
  await logAccountChange(tx, OPERATOR, userId, "member.password");
  const setUp = addressProved
    ? ""
    : " Any agent tokens and channels that they made have ended too: the log names them.";
  return `Their sessions and tokens have ended${twoFactor ? ", and their two-factor codes are off" : ""}.${setUp}`;
}

/**
 * Any Admin can create an account for any address, so a matching address alone must not admit an account to another
 * organization.
 */
async function mayBeHeldByStranger(db: Db, { userId }: Person, org: string): Promise<boolean> {
  if ((await getSignInMethods(db, userId)).addressProved) return false;
  const organization = await findOrganization(db, org);
  return !(organization && (await hasBeenMember(db, organization.id, userId)));
}

async function passwordToReclaim({ email }: Person, askPassword: AskPassword): Promise<string> {
  const warning = `${email} has an account from another organization's invitation, and nothing shows that the address's owner holds it.`;
  const password = await askPassword(
    `${warning}\nA new password ends its sessions and tokens. Leave it empty to change nothing.\nPassword`,
  );
  if (password !== "") return password;
  throw new CountersignError(
    "invalid_state",
    `${warning} Give a new password on standard input, or add --keep-password if you know that it is theirs.`,
  );
}

/**
 * Adds a person to an organization, creating the account and the organization if needed. Returns the message to print.
 */
export async function addUser(store: Store, fields: unknown, askPassword: AskPassword): Promise<string> {
  const { email, org, role, name = email, keepPassword } = parseInput(newUserSchema, fields);
  const known = await findPerson(store.db, email);

  async function add(tx: Db, person: Person): Promise<string> {
    const organization = (await findOrganization(tx, org)) ?? (await createOrganization(tx, org, OPERATOR));
    await addMember(tx, organization.id, person, role, OPERATOR);
    await cancelWritesThatLostAccess(tx, NO_SERVER, organization.id);
    return `${email} is now ${role} of ${org}.`;
  }

  if (!known) {
    const passwordHash = await checkAndHash(await askPassword());
    return store.transaction(async (tx) =>
      add(tx, await insertPerson(tx, { name, email, addressProved: true }, passwordHash)),
    );
  }
  if (!keepPassword && (await mayBeHeldByStranger(store.db, known, org))) {
    const passwordHash = await checkAndHash(await passwordToReclaim(known, askPassword));
    return store.transaction(async (tx) => {
      const ended = await giveNewPassword(tx, known, passwordHash);
      return `${await add(tx, known)} Their account's address was never proved, so it now has the password that you gave. ${ended}`;
    });
  }
  return store.transaction(async (tx) => {
    const added = await add(tx, known);
    if (keepPassword) await markAddressProved(tx, known.userId);
    return `${added} They had an account already, and keep its password.`;
  });
}

async function getAccount(store: Store, fields: unknown) {
  const { email } = parseInput(z.object({ email: emailSchema }), fields);
  const person = await findPerson(store.db, email);
  if (!person)
    throw new CountersignError(
      "not_found",
      `No account has the address ${email}. Check the address, and --data or --database-url.`,
    );
  return { ...person, ...(await getSignInMethods(store.db, person.userId)) };
}

/** Sets a person's password. This is the only way for someone who joined by single sign-on to get a password. */
export async function resetPassword(store: Store, fields: unknown, askPassword: AskPassword): Promise<string> {
  const person = await getAccount(store, fields);
  const passwordHash = await checkAndHash(await askPassword());
  const ended = await store.transaction((tx) => giveNewPassword(tx, person, passwordHash));
  return `${person.email} has a new password. ${ended}`;
}

export async function resetTwoFactor(store: Store, fields: unknown): Promise<string> {
  const { userId, email, twoFactor } = await getAccount(store, fields);
  if (!twoFactor) return `${email} does not use two-factor codes. Nothing was changed.`;
  await store.transaction(async (tx) => {
    await removeTwoFactor(tx, userId);
    await logAccountChange(tx, OPERATOR, userId, "member.two_factor", { state: "off" });
  });
  return `${email} now signs in with their password alone, and is signed out everywhere.`;
}
