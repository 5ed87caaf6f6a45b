// Receives a webhook's deliveries. A delivery is on disk before it is acknowledged, and any answer but a 2xx means that
// it was not stored. Whoever lacks the secret gets one answer, whether or not the trigger exists.

import type { LogChange } from "../log/changes.ts";
import { CountersignError, type Refusal } from "../platform/errors.ts";
import { isObject, type JsonObject } from "../platform/json.ts";
import { newSigningSecret } from "../platform/standard-webhooks.ts";
import type { Db } from "../platform/store/store.ts";
import { attend, inBackground } from "./attend.ts";
import { countQueued, enqueue, recordSetback } from "./firings.ts";
import { rememberKeys, unseenKeys } from "./keys.ts";
import type { TriggerServices } from "./services.ts";
import { type Delivery, payloadOf, type Signature, validSignatures } from "./signatures.ts";
import { whyOrganizationIsPaused, whyTooLong } from "./start.ts";
import { findState, type Locked, type TriggerState, updateState, withTrigger } from "./state.ts";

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
  await updateState(tx, state, { sealedSecret: services.secrets.seal(secret, state.id) });
  await log("trigger.secret", state.agent, { trigger: state.name, entered: entered !== undefined });
  return { url: webhookUrl(services, state), secret };
}

const unsigned = () =>
  new CountersignError(
    "unauthenticated",
    "This delivery has no valid signature for this URL. Check the URL and the secret, and sign as Standard Webhooks, GitHub, Gitea or Stripe do.",
  );

async function verify({ store, secrets, limits }: TriggerServices, id: string, delivery: Delivery) {
  const state = /^\w{1,100}$/.test(id) ? await findState(store.db, id) : undefined;
  const signatures = state?.sealedSecret ? validSignatures(delivery, secrets.open<string>(state.sealedSecret, id)) : [];
  if (!state || signatures.length === 0) throw unsigned();
  const isFresh = ({ seconds }: Signature) =>
    seconds === undefined || Math.abs(Date.now() / 1000 - seconds) <= limits.deliveryAgeSeconds;
  if (signatures.some(isFresh)) return { state, signatures };
  const message = `This delivery's signed time is more than ${limits.deliveryAgeSeconds} seconds from the server's. Check both clocks, and sign it again.`;
  throw new CountersignError("unauthenticated", message);
}

/** GitHub sends this when a webhook is set up. The header that says so is not signed. */
const isPing = (body: JsonObject) => typeof body.zen === "string" && "hook_id" in body;

async function whyNotNow({ services: { limits }, tx, snapshot, state }: Locked): Promise<Refusal> {
  const notStored = "so this delivery was not stored. Send it again later.";
  if (state.pausedAt !== null || whyOrganizationIsPaused(snapshot))
    return new CountersignError(
      "unavailable",
      `The ${snapshot.paused ? "organization" : "trigger"} is paused, ${notStored}`,
      RETRY,
    );
  if ((await countQueued(tx, state.id)) < limits.triggerQueue) return undefined;
  return new CountersignError("limit_exceeded", `The trigger's queue is full, ${notStored}`, RETRY);
}

/** A refusal is returned and not thrown, so that its record is committed. */
async function store(locked: Locked, keys: string[], body: JsonObject) {
  const unseen = await unseenKeys(locked, keys);
  if (unseen.length < new Set(keys).size) {
    await recordSetback(locked, "delivery", "skipped", {
      code: "already_exists",
      message: "It repeats an earlier delivery.",
    });
    return "repeated";
  }
  const refusal = whyTooLong(locked.services.limits, body, "The delivery") ?? (await whyNotNow(locked));
  if (refusal) {
    // Whoever paused the trigger needs no notification about it.
    await recordSetback(locked, "delivery", locked.state.pausedAt === null ? "refused" : "skipped", refusal);
    return refusal;
  }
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
  const body = parse(payloadOf(delivery.bytes));
  if (!isObject(body)) throw new CountersignError("invalid_input", "A delivery's body must be a JSON object.");
  if (isPing(body)) return "ignored";
  const keys = signatures.map(({ keyOf }) => keyOf(body));
  const stored = await withTrigger(services, state, async (locked) =>
    locked.state.sealedSecret === state.sealedSecret ? store(locked, keys, body) : undefined,
  );
  if (typeof stored !== "string") throw stored ?? unsigned();
  if (stored === "accepted") inBackground(services, attend(services, state));
  return stored;
}
