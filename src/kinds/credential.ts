import { z } from "zod";
import { httpUrl } from "../platform/input.ts";
import { HEADER_NAME, HEADER_VALUE, isFramingHeader } from "./api/call.ts";

const MAX_LENGTH = 8192;
const wellFormed = z
  .string()
  .max(MAX_LENGTH)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must not hold line breaks or control characters");
// A pasted key often ends in a space or a line break.
const pasted = z.string().trim().min(1, "must not be empty").pipe(wellFormed);
const headerValue = pasted.pipe(z.string().regex(HEADER_VALUE, "must be plain ASCII text on one line"));
const headerName = pasted
  .pipe(z.string().max(200).regex(HEADER_NAME, "is not a header name"))
  .refine((name) => !isFramingHeader(name), "cannot carry a credential");
const header = { name: headerName, value: headerValue };

const oauthClient = {
  clientId: pasted,
  clientSecret: pasted.optional(),
  clientAuthentication: z.enum(["basic", "body"]).optional().describe("How the secret is sent. The default is basic."),
  scope: pasted.optional(),
  parameters: z.record(pasted, pasted).optional().describe("Further parameters, such as audience or access_type"),
};

/** Every type of credential, with its secrets. */
export const credentialSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("bearer"), token: headerValue }),
  z.strictObject({
    type: z.literal("basic"),
    username: wellFormed.regex(/^[^:]*$/, "must not hold a colon"),
    password: wellFormed,
  }),
  z.strictObject({ type: z.literal("header"), ...header }),
  z.strictObject({ type: z.literal("headers"), headers: z.array(z.strictObject(header)).min(1).max(10) }),
  z.strictObject({ type: z.literal("query"), name: pasted, value: pasted }),
  z.strictObject({ type: z.literal("oauth2_client_credentials"), tokenUrl: httpUrl, ...oauthClient }),
  z.strictObject({
    type: z.literal("oauth2_authorization_code"),
    authorizationUrl: httpUrl,
    tokenUrl: httpUrl,
    ...oauthClient,
  }),
  // An MCP server publishes where to sign in, and may register a client automatically.
  z.strictObject({ type: z.literal("oauth2_discovered"), ...oauthClient, clientId: pasted.optional() }),
]);
export type Credential = z.infer<typeof credentialSchema>;
export type OAuthCredential = Extract<Credential, { type: `oauth2_${string}` }>;
export type PlainCredential = Exclude<Credential, OAuthCredential>;

export const isOAuth = (credential: Credential | null): credential is OAuthCredential =>
  credential?.type.startsWith("oauth2_") ?? false;

/** Whether a credential of this type works only after a person has signed in through the browser. */
export const needsBrowserSignIn = (type: unknown) =>
  type === "oauth2_authorization_code" || type === "oauth2_discovered";

/** A credential's slot: its type and where it is sent, without its secret values. */
export const credentialSlotSchema = z.object({
  type: z.enum(credentialSchema.options.map((option) => option.shape.type.value)),
  name: z.string().optional(),
  names: z.array(z.string()).optional(),
  authorizationUrl: z.string().optional(),
  tokenUrl: z.string().optional(),
  clientId: z.string().optional(),
  clientAuthentication: z.enum(["basic", "body"]).optional(),
  scope: z.string().optional(),
  parameters: z.record(z.string(), z.string()).optional(),
});
export type CredentialSlot = z.infer<typeof credentialSlotSchema>;

/** Returns the non-secret part of a credential. Parsing drops every field that the slot's schema does not list. */
export const slotOf = (credential: Credential): CredentialSlot =>
  credentialSlotSchema.parse(
    credential.type === "headers" ? { type: "headers", names: credential.headers.map(({ name }) => name) } : credential,
  );

/** Encodes a login for the `Authorization: Basic` header. */
export const basicToken = (username: string, password: string): string =>
  Buffer.from(`${username}:${password}`).toString("base64");

/** The types of credential that are put into an HTTP request as they are, with no sign-in. */
export const PLAIN_TYPES = ["bearer", "basic", "header", "headers", "query"] as const;
