// Applies an edit to a stored credential. Replacing one part, such as the password, keeps the other parts.
import { z } from "zod";
import { parseInput } from "../platform/input.ts";
import { type Credential, credentialSchema, credentialSlotSchema } from "./credential.ts";

const part = z.string().optional();
const removablePart = z.string().nullish();

/** An edit of a credential. Its parts are validated only after they have been merged with the stored parts. */
export const credentialEditSchema = z
  .strictObject({
    type: credentialSlotSchema.shape.type,
    ...{ token: part, username: part, password: part, name: part, value: part },
    headers: z
      .array(z.strictObject({ name: z.string().trim(), value: part }))
      .optional()
      .describe("All the headers to send. A header without a value keeps its stored value."),
    ...{ authorizationUrl: part, tokenUrl: part },
    ...{ clientId: removablePart, clientSecret: removablePart, scope: removablePart },
    clientAuthentication: credentialSlotSchema.shape.clientAuthentication.nullable(),
    parameters: credentialSlotSchema.shape.parameters.nullable(),
  })
  .describe("If the type is unchanged, an omitted part keeps its stored value, and null removes an optional part");
export type CredentialEdit = z.infer<typeof credentialEditSchema>;

/** Returns the stored parts that an edit may keep. An OAuth client's secret is dropped when the client id changes. */
function reusableParts(stored: Credential | null, { type, clientId }: CredentialEdit): Partial<CredentialEdit> {
  if (stored?.type !== type) return {};
  const isOtherClient = "clientId" in stored && clientId !== undefined && clientId?.trim() !== stored.clientId;
  return isOtherClient ? { ...stored, clientSecret: undefined } : stored;
}

/**
 * Merges an edit into the stored credential and validates the result. `kept` names the non-empty parts that came from
 * the stored credential.
 */
export function editCredential(stored: Credential | null, edit: CredentialEdit) {
  const base = reusableParts(stored, edit);
  const given = Object.fromEntries(Object.entries(edit).filter(([, value]) => value !== undefined));
  const storedValueOf = (header: string) =>
    base.headers?.find(({ name }) => name.toLowerCase() === header.toLowerCase())?.value;
  const headers = edit.headers?.map(({ name, value = storedValueOf(name) }) => ({ name, value })) ?? base.headers;
  const parts = Object.entries({ ...base, ...given, headers }).filter(([, value]) => value != null);
  const { credential } = parseInput(z.object({ credential: credentialSchema }), {
    credential: Object.fromEntries(parts),
  });

  const kept = parts.flatMap(([name, value]) => (value && !(name in given) ? name : []));
  if (edit.headers?.some(({ value }) => value === undefined)) kept.push("headers");
  return { credential, kept };
}
