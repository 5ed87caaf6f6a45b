// Puts a mail into a request. A small mail goes inside the JSON, and a large one on Gmail's upload route. An upload is
// a single multipart request, and never a resumable one, so it too is sent at most once.

import { hash } from "node:crypto";
import { z } from "zod";
import { CountersignError } from "../../../platform/errors.ts";
import { megabytes } from "../../../platform/limits.ts";
import type { HttpRequest } from "../../requests.ts";
import type { EndpointConfig } from "../../target.ts";
import { JSON_MAIL_BYTES, UPLOAD_MB, UPLOAD_SECONDS } from "../google/limits.ts";
import type { Plan, Planning } from "../method.ts";
import type { ProviderRequest } from "../provider.ts";

const MAIL_PART = "Content-Type: message/rfc822\r\n\r\n";

/** Returns the URL that a request's path is appended to. Uploads have their own. */
export const baseOf = ({ address }: EndpointConfig, { query }: ProviderRequest) =>
  `${address.replace(/\/gmail\/v1(\/users\/me)?$/, "")}${query?.uploadType ? "/upload" : ""}/gmail/v1/users/me`;

function multipartRelated(record: object, mail: Buffer) {
  // No mail can contain its own hash, so none can end its part early.
  const boundary = hash("sha256", mail);
  const json = `Content-Type: application/json; charset=UTF-8\r\n\r\n${JSON.stringify(record)}`;
  const [head, tail] = [`--${boundary}\r\n${json}\r\n--${boundary}\r\n${MAIL_PART}`, `\r\n--${boundary}--\r\n`];
  return {
    contentType: `multipart/related; boundary=${boundary}`,
    bytes: Buffer.concat([Buffer.from(head), mail, Buffer.from(tail)]),
  };
}

interface Transfer {
  method: "POST" | "PUT";
  path: string;
  mail: Buffer;
  threadId: string | undefined;
  /** Present if the route takes a draft that holds the message, and not the message itself. */
  draft?: { id?: string };
}

/** Returns the step that hands a mail to Gmail. Refuses a mail that is too large for Gmail. */
export function planTransfer(
  { method, path, mail, threadId, draft }: Transfer,
  { approved }: Planning<unknown>,
): Pick<Plan, "steps" | "seconds"> {
  if (mail.length > megabytes(UPLOAD_MB)) {
    const message = `Encoded, this mail is larger than the ${UPLOAD_MB} MB that Gmail takes. Attach less.`;
    throw new CountersignError("limit_exceeded", message);
  }
  const record = (message: object) => (draft ? { ...draft, message } : message);
  // A waiting write keeps the route that its approver saw.
  const uploads = approved ? approved.bodyEncoding !== undefined : mail.length > JSON_MAIL_BYTES;
  if (!uploads) return { steps: [{ method, path, json: record({ raw: mail.toString("base64url"), threadId }) }] };
  const content = multipartRelated(record({ threadId }), mail);
  return { steps: [{ method, path, query: { uploadType: "multipart" }, content }], seconds: UPLOAD_SECONDS };
}

const draftBody = z.object({ message: z.object({ raw: z.string() }) });

/** Reads the mail back from a request that `planTransfer` built for a draft. */
export function mailOfDraftRequest({ body = "", bodyEncoding }: HttpRequest): Buffer {
  if (!bodyEncoding) return Buffer.from(draftBody.parse(JSON.parse(body)).message.raw, "base64url");
  const bytes = Buffer.from(body, bodyEncoding);
  return bytes.subarray(bytes.indexOf(MAIL_PART) + MAIL_PART.length, bytes.lastIndexOf("\r\n--"));
}
