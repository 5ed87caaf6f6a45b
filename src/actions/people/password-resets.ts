// Asking for a link does the same work and gives the same answer for every address: whether it has an account is
// looked up only later, in the background. Using one signs nobody in, so a second factor is still asked for.
import { z } from "zod";
import { personOfResetSecret, spendResetSecret } from "../../identity/password-resets.ts";
import { actorOf } from "../../identity/principal.ts";
import { countAttempt } from "../../identity/throttle.ts";
import { emailSchema, hashPassword, passwordSchema, setPassword } from "../../identity/users.ts";
import { enqueue } from "../../notifications/outbox.ts";
import { noMailServer } from "../../notifications/send.ts";
import { CountersignError } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { openAction } from "../action.ts";
import { DONE, done } from "../schemas.ts";
import { logAccountChange } from "./account-changes.ts";

export const status = openAction({
  method: "GET",
  path: "/password-reset",
  summary: "Tell whether a forgotten password can be reset by mail",
})
  .output(z.object({ available: z.boolean() }))
  .handler(({ context }) => ({ available: context.gate.sendMail !== undefined }));

function asTooManyLinks(error: unknown): never {
  if (!(error instanceof CountersignError)) throw error;
  const minutes = Math.ceil(Number(error.data.retryAfterSeconds) / 60);
  const message = `Too many links were asked for. Look in your spam folder, or try again in ${minutes} min.`;
  throw new CountersignError(error.code, message, error.data);
}

export const request = openAction({ method: "POST", path: "/password-reset", summary: "Ask for a link by mail" })
  .input(z.strictObject({ email: emailSchema }))
  .output(done)
  .handler(async ({ context: { gate, address }, input: { email } }) => {
    const { store, limits } = gate;
    if (!gate.sendMail) throw noMailServer();
    // Counted as wrong passwords are, but apart from them, so that asking for links locks nobody out.
    const asker = { email: `reset ${email}`, address: `reset ${address}` };
    await countAttempt(store, { ...limits, signInAttempts: limits.passwordResets }, asker).catch(asTooManyLinks);
    await enqueue(gate, store.db, { kind: "password_reset", email });
    return DONE;
  });

export const complete = openAction({
  method: "POST",
  path: "/password-reset/complete",
  summary: "Set a new password by a link, and sign out everywhere",
})
  .input(z.strictObject({ secret: text(200), password: passwordSchema }))
  .output(done)
  .handler(async ({ context: { gate }, input: { secret, password } }) => {
    // Hashing is slow, so a guess must not get that far.
    await personOfResetSecret(gate.store.db, secret);
    const passwordHash = await hashPassword(password);
    return gate.store.transaction(async (tx) => {
      const person = await spendResetSecret(tx, secret);
      await setPassword(tx, person.userId, passwordHash);
      await logAccountChange(tx, actorOf(person), person.userId, "member.password", { by: "mail" });
      return DONE;
    });
  });
