import { type Asker, countAttempt } from "../../identity/throttle.ts";
import { enqueue } from "../../notifications/outbox.ts";
import { noMailServer } from "../../notifications/send.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { Services } from "../services.ts";

function asTooManyLinks(error: unknown): never {
  if (!(error instanceof CountersignError)) throw error;
  const minutes = Math.ceil(Number(error.data.retryAfterSeconds) / 60);
  const message = `Too many links were asked for. Look in your spam folder, or try again in ${minutes} min.`;
  throw new CountersignError(error.code, message, error.data);
}

/** Requests are counted as wrong passwords are, but apart from them, so that asking for links locks nobody out. */
export async function mailLink(
  services: Services,
  kind: "password_reset" | "address_link",
  email: string,
  asker?: Asker,
) {
  const { store, limits } = services;
  if (!services.sendMail) throw noMailServer();
  const attempt = { ...asker, email, purpose: "link" } as const;
  await countAttempt(store, { ...limits, signInAttempts: limits.passwordResets }, attempt).catch(asTooManyLinks);
  await enqueue(services, store.db, { kind, email });
}
