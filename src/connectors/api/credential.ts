import { z } from "zod";
import { createRedactor, type Redactor } from "../../platform/redaction.ts";
import { HEADER_NAME, HEADER_VALUE, isFramingHeader, type Location } from "./call.ts";

const MAX_LENGTH = 8192;
const wellFormed = z
  .string()
  .max(MAX_LENGTH)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must not hold line breaks or control characters");
// A pasted key often ends in a space or a line break.
const pasted = z.string().trim().min(1, "must not be empty");
const headerValue = pasted.max(MAX_LENGTH).regex(HEADER_VALUE, "must be plain ASCII text on one line");
const headerName = pasted
  .max(200)
  .regex(HEADER_NAME, "is not a header name")
  .refine((name) => !isFramingHeader(name), "cannot carry a credential");

export const credentialSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("bearer"), token: headerValue }),
  z.strictObject({
    type: z.literal("basic"),
    username: wellFormed.regex(/^[^:]*$/, "must not hold a colon"),
    password: wellFormed,
  }),
  z.strictObject({ type: z.literal("header"), name: headerName, value: headerValue }),
  z.strictObject({ type: z.literal("query"), name: pasted.pipe(wellFormed), value: pasted.pipe(wellFormed) }),
]);
export type Credential = z.infer<typeof credentialSchema>;

/** Where a credential goes in a request. This much of it is not secret. */
export const credentialSlotSchema = z.object({
  type: z.enum(["bearer", "basic", "header", "query"]),
  name: z.string().optional(),
});
export type CredentialSlot = z.infer<typeof credentialSlotSchema>;

export const slotOf = (credential: Credential): CredentialSlot =>
  "name" in credential ? { type: credential.type, name: credential.name } : { type: credential.type };

export function occupies(slot: CredentialSlot | null, location: Location, name: string): boolean {
  const sameName = slot?.name?.toLowerCase() === name.toLowerCase();
  if (location === "cookie") return slot?.type === "header" && slot.name?.toLowerCase() === "cookie";
  return slot?.type === location && sameName;
}

const basicToken = (username: string, password: string) => Buffer.from(`${username}:${password}`).toString("base64");

export function withCredential(url: URL, headers: Record<string, string>, credential: Credential | null) {
  switch (credential?.type) {
    case undefined:
      return { url, headers };
    case "bearer":
      return { url, headers: { ...headers, authorization: `Bearer ${credential.token}` } };
    case "basic":
      return {
        url,
        headers: { ...headers, authorization: `Basic ${basicToken(credential.username, credential.password)}` },
      };
    case "header":
      return { url, headers: { ...headers, [credential.name.toLowerCase()]: credential.value } };
    case "query": {
      // Appended as text: searchParams would encode the approved query again, in its own way.
      const signed = new URL(url);
      signed.search += `${url.search ? "&" : ""}${encodeURIComponent(credential.name)}=${encodeURIComponent(credential.value)}`;
      return { url: signed, headers };
    }
  }
}

/** Some systems take their key as the user name, with an empty password or a filler such as "X" or "api_token". */
const FILLER_PASSWORD_LENGTH = 4;
const KEY_LIKE = /^[^@\s]{20,}$/;

function secretsOf(credential: Credential): string[] {
  if (credential.type === "basic") {
    const { username, password } = credential;
    const token = basicToken(username, password);
    if (password.length < FILLER_PASSWORD_LENGTH) return [token, username];
    return KEY_LIKE.test(username) ? [token, username, password] : [token, password];
  }
  const value = credential.type === "bearer" ? credential.token : credential.value;
  // In "Token abc123…" or "session=abc123…", a system may echo the key without its label.
  return [
    value,
    ...value
      .split(/[\s=;,"]+/)
      .slice(1)
      .filter((part) => part.length >= 8),
  ];
}

const redactors = new WeakMap<Credential, Redactor>();

export function redactorOf(credential: Credential | null): Redactor {
  if (!credential) return createRedactor([]);
  const redactor = redactors.get(credential) ?? createRedactor(secretsOf(credential));
  redactors.set(credential, redactor);
  return redactor;
}
