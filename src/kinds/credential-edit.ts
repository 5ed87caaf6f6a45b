// Replacing one part of a credential, such as its password, erases no other part.
import { z } from "zod";
import { parseInput } from "../platform/input.ts";
import { type Credential, credentialSchema, credentialSlotSchema } from "./credential.ts";

const part = z.string().optional();
const removablePart = z.string().nullish();

/** Its parts are checked once they have been joined with the stored ones. */
export const credentialEditSchema = z
  .strictObject({
    type: credentialSlotSchema.shape.type,
    ...{ token: part, username: part, password: part, name: part, value: part },
    headers: z
      .array(z.strictObject({ name: z.string().trim(), value: part }))
      .optional()
      .describe("All the headers to send. One without a value keeps the stored value."),
    ...{ authorizationUrl: part, tokenUrl: part },
    ...{ clientId: removablePart, clientSecret: removablePart, scope: removablePart },
    clientAuthentication: credentialSlotSchema.shape.clientAuthentication.nullable(),
    parameters: credentialSlotSchema.shape.parameters.nullable(),
  })
  .describe("If the type is the stored one, a part that is left out is kept, and null removes an optional part");
export type CredentialEdit = z.infer<typeof credentialEditSchema>;

/** The stored parts that an edit may keep. A client's secret is of no use to another client. */
function keepable(stored: Credential | null, { type, clientId }: CredentialEdit): Partial<CredentialEdit> {
  if (stored?.type !== type) return {};
  const isOtherClient = "clientId" in stored && clientId !== undefined && clientId?.trim() !== stored.clientId;
  return isOtherClient ? { ...stored, clientSecret: undefined } : stored;
}

/** `kept` names the parts that came from the stored credential and are not empty. */
export function editCredential(stored: Credential | null, edit: CredentialEdit) {
  const base = keepable(stored, edit);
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
