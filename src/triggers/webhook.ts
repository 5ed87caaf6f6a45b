// Receives a webhook's deliveries. A delivery is on disk before it is acknowledged, and any answer but a 2xx means that
// it was not stored. Whoever lacks the secret gets one answer, whether or not the trigger exists.

import type { LogChange } from "../log/changes.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { newSigningSecret } from "../platform/standard-webhooks.ts";
import type { Db } from "../platform/store/store.ts";
import { attend, inBackground } from "./attend.ts";
import { countQueued, enqueue } from "./firings.ts";
import { rememberKeys, unseenKeys } from "./keys.ts";
import { findMismatch } from "./match.ts";
import type { TriggerServices } from "./services.ts";
import { recordSetback, tally } from "./setbacks.ts";
import { type Delivery, payloadOf, type Signature, validSignatures } from "./signatures.ts";
import { whyTooLong } from "./start.ts";
import { findState, type Locked, type TriggerState, updateState, withTrigger } from "./state.ts";
import { countUnsigned } from "./unsigned.ts";

export const HOOKS_PATH = "/hooks";

const RETRY = { retryAfterSeconds: 60 };

export const webhookUrl = ({ publicUrl }: TriggerServices, { id }: TriggerState) => `${publicUrl}${HOOKS_PATH}/${id}`;

/** Replaces a webhook's secret. One that we make has the form of Standard Webhooks, which GitHub and Gitea take as text. */
export async function replaceSecret(
  services: TriggerServices,
  tx: Db,
  log: LogChange,
  state: TriggerState,
  entered: string | undefined,
) {
  const secret = entered ?? newSigningSecret();
  const secretVersion = state.secretVersion + 1;
  await updateState(tx, state, { sealedSecret: services.secrets.seal(secret, state.id), secretVersion });
  await log("trigger.secret", state.agent, { trigger: state.name, entered: entered !== undefined });
  return { url: webhookUrl(services, state), secret, secretVersion };
}

const unsigned = () =>
  new CountersignError(
    "unauthenticated",
    "This delivery has no valid signature for this URL. Check the URL, the secret and the sender's clock, and sign as Standard Webhooks, GitHub, Gitea or Stripe do.",
  );

const NO_SECRET = "The last one came before the trigger had a secret. Send it again once the sender has the secret.";
const WRONG_SECRET =
  "The last one was not signed with the trigger's secret. Check the sender's secret, and send it again.";

const findWebhook = async ({ store }: TriggerServices, id: string) =>
  /^\w{1,100}$/.test(id) ? findState(store.db, id) : undefined;

/** Counts a delivery that was too large to read, so that its signature could not be checked. */
export async function countOversized(services: TriggerServices, id: string): Promise<void> {
  const state = await findWebhook(services, id);
  const reason = `The last one was over ${services.limits.deliveryMb} MB, so its signature was not checked.`;
  if (state) countUnsigned(services, state, reason);
}

async function verify(services: TriggerServices, id: string, delivery: Delivery) {
  const { secrets, limits } = services;
  const state = await findWebhook(services, id);
  if (!state) throw unsigned();
  const signatures = state.sealedSecret ? validSignatures(delivery, secrets.open<string>(state.sealedSecret, id)) : [];
  const isFresh = ({ seconds }: Signature) =>
    seconds === undefined || Math.abs(Date.now() / 1000 - seconds) <= limits.deliveryAgeSeconds;
  if (signatures.some(isFresh)) return { state, signatures };
  const stale = `The last one's signed time was more than ${limits.deliveryAgeSeconds} seconds from the server's. Check both clocks, and send it again.`;
  countUnsigned(services, state, signatures.length > 0 ? stale : state.sealedSecret ? WRONG_SECRET : NO_SECRET);
  throw unsigned();
}

function whyIgnored({ trigger }: Locked, body: JsonObject): string | undefined {
  // GitHub sends a ping when a webhook is set up. The header that says so is not signed.
  if (typeof body.zen === "string" && "hook_id" in body) return "The last one was GitHub's ping.";
  const path = trigger.kind === "webhook" && findMismatch(trigger, body);
  return path ? `The last one did not match the filter on ${path}.` : undefined;
}

/** A paused trigger still queues its deliveries, because GitHub and Gitea never send one again by themselves. */
async function whyNotNow({ services: { limits }, tx, snapshot, state }: Locked): Promise<Refusal> {
  const notStored = "so this delivery was not stored. Send it again later.";
  if (snapshot.paused) return new CountersignError("unavailable", `The organization is paused, ${notStored}`, RETRY);
  if ((await countQueued(tx, state.id)) < limits.triggerQueue) return undefined;
  return new CountersignError("limit_exceeded", `The trigger's queue is full, ${notStored}`, RETRY);
}

/** A refusal is returned and not thrown, so that its record is committed. */
async function turnAway(locked: Locked, refusal: CountersignError) {
  await recordSetback(locked, "delivery", "not_accepted", refusal);
  return refusal;
}

async function store(locked: Locked, signatures: Signature[], body: unknown) {
  if (!isObject(body)) {
    const message = `A delivery's body must be a JSON object, nested at most ${locked.services.limits.jsonDepth} deep.`;
    return turnAway(locked, new CountersignError("invalid_input", message));
  }
  const reason = whyIgnored(locked, body);
  if (reason) {
    await tally(locked, "ignored", { times: 1, at: Date.now(), reason });
    return "ignored";
  }
  const keys = signatures.map(({ keyOf }) => keyOf(body));
  const unseen = await unseenKeys(locked, keys);
  if (unseen.length < new Set(keys).size) {
    await recordSetback(locked, "delivery", "skipped", {
      code: "already_exists",
      message: "It repeats an earlier delivery.",
    });
    return "repeated";
  }
  const refusal = whyTooLong(locked.services.limits, body, "The delivery") ?? (await whyNotNow(locked));
  if (refusal) return turnAway(locked, refusal);
  await rememberKeys(locked, unseen);
  await enqueue(locked, "delivery", [body]);
  return "accepted";
}

/** Takes a delivery, or throws the reason not to. `parse` reads its JSON, and is called only if it is signed. */
export async function receive(
  services: TriggerServices,
  id: string,
  delivery: Delivery,
  parse: (payload: Buffer) => unknown,
): Promise<"accepted" | "repeated" | "ignored"> {
  const { state, signatures } = await verify(services, id, delivery);
  // A body that cannot be parsed is turned away under the lock, like any other that is not an object.
  const body = await Promise.resolve(payloadOf(delivery.bytes))
    .then(parse)
    .catch(() => undefined);
  const stored = await withTrigger(services, state, async (locked) => {
    if (locked.state.secretVersion === state.secretVersion) return store(locked, signatures, body);
    return void countUnsigned(services, state, WRONG_SECRET);
  });
  if (typeof stored !== "string") throw stored ?? unsigned();
  if (stored === "accepted") inBackground(services, attend(services, state));
  return stored;
}
