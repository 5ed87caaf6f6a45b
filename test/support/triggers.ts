// Sends signed deliveries to a webhook trigger.
import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";

const hex = (secret, signed) => createHmac("sha256", secret).update(signed).digest("hex");
const now = () => Math.floor(Date.now() / 1000);

/** Each returns the headers with which its sender signs a body. */
export const signers = {
  github: (secret, body) => ({ "x-hub-signature-256": `sha256=${hex(secret, body)}` }),
  stripe: (secret, body, { seconds = now() } = {}) => ({
    "stripe-signature": `t=${seconds},v1=${hex(secret, `${seconds}.${body}`)}`,
  }),
  standard: (secret, body, { id = "msg_1", seconds = now() } = {}) => ({
    "webhook-id": id,
    "webhook-timestamp": String(seconds),
    "webhook-signature": new Webhook(secret).sign(id, new Date(seconds * 1000), body),
  }),
};

/** Posts `content`, which is text or a value, to the `{url, secret}` of a webhook. */
export async function deliver({ url, secret }, content, { manner = "github", headers, ...signing } = {}) {
  const body = typeof content === "string" ? content : JSON.stringify(content);
  const signed = { "content-type": "application/json", ...signers[manner](secret, body, signing), ...headers };
  const response = await fetch(url, { method: "POST", headers: signed, body });
  return { status: response.status, body: await response.json(), retryAfter: response.headers.get("retry-after") };
}
