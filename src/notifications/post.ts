// Posts one message to a channel. A webhook is signed according to the Standard Webhooks specification.

import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { version } from "../platform/package.ts";
import { retryAfterSeconds } from "../platform/retry-after.ts";
import { signMessage } from "../platform/standard-webhooks.ts";
import type { Channel, Hook } from "./channels.ts";
import type { NotifierServices } from "./services.ts";

type PostServices = Pick<NotifierServices, "secrets" | "outbound" | "limits">;

const ANSWER_MB = 0.1;
const GONE = 410;

function signatureHeaders(secret: string, id: string, body: string) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = signMessage(secret, id, timestamp, body).toString("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** Throws unless the receiver accepts the message. The error's `data` says whether to give up, and how long to wait. */
export async function post(services: PostServices, channel: Channel, id: string, content: object): Promise<void> {
  const { url, secret } = services.secrets.open<Hook>(channel.sealed, channel.id);
  const body = JSON.stringify(content);
  const exchange = await services.outbound.via({ tls: null, proxy: null }).exchange({
    method: "POST",
    url: new URL(url),
    headers: {
      "content-type": "application/json",
      "user-agent": `Countersign/${version}`,
      ...(secret && signatureHeaders(secret, id, body)),
    },
    body,
    writes: true,
    limitMb: ANSWER_MB,
    deadline: secondsFromNow(services.limits.upstreamSeconds),
  });
  // Only the status matters, so a response that breaks off after a 2xx status counts as delivered.
  const status =
    exchange.ended === "answered" ? exchange.response.status : exchange.ended === "broken" && exchange.status;
  if (status && status >= 200 && status < 300) return;
  if (exchange.ended !== "answered") {
    const { code, message } = exchange.error;
    throw new CountersignError(
      code,
      message.replace("the connection's address, and that the system", "the URL, and that the receiver"),
    );
  }

  const { headers, body: answer } = exchange.response;
  // Slack gives its reason as a code, such as channel_is_archived. No other body is shown, because it might echo a
  // secret.
  const reason = channel.kind === "slack" && /^[a-z]+(_[a-z]+){1,4}$/.exec(answer.toString("latin1", 0, 60))?.[0];
  const message = `${channel.host} answered ${status}${reason ? ` (${reason})` : ""}. Check the URL, and the receiver's own log.`;
  throw new CountersignError("upstream_failed", message, {
    final: status === GONE,
    waitSeconds: retryAfterSeconds(headers) ?? 0,
  });
}
