// Joins an edit with what an environment has stored. Whatever the edit leaves out is kept.
import { z } from "zod";
import type { EndpointSettings } from "../../catalog/endpoints.ts";
import type { ReadAddress } from "../../kinds/connector.ts";
import { type Credential, credentialSchema } from "../../kinds/credential.ts";
import { type CredentialEdit, credentialEditSchema, editCredential } from "../../kinds/credential-edit.ts";
import { tlsModeToStore } from "../../kinds/postgres/tls-mode.ts";
import { connectors, type Kind } from "../../kinds/registry.ts";
import { fixedParameterSchema } from "../../kinds/settings.ts";
import { proxySchema, type Tls, tlsFieldsSchema, tlsSchema } from "../../platform/egress/transport.ts";
import { invalidInput } from "../../platform/errors.ts";
import { jsonObject, parseInput, text } from "../../platform/input.ts";

export const endpointFields = z.strictObject({
  address: text(2000).trim().optional(),
  credential: credentialSchema.nullish(),
  tls: tlsSchema.nullish(),
  proxy: proxySchema.nullish(),
  fixedParameters: z.array(fixedParameterSchema).max(20).optional(),
  settings: jsonObject.optional().describe("A built-in's own, as its settingsSchema has them"),
});

/** An edit need not repeat the secrets that are stored. */
export const endpointEditFields = endpointFields.extend({
  credential: credentialEditSchema.nullish(),
  tls: tlsFieldsSchema.nullish().describe("The stored client certificate, given without a key, keeps its key"),
});
export type EndpointEdit = z.infer<typeof endpointEditFields>;

const NOTHING: EndpointSettings = {
  address: "",
  credential: null,
  tls: null,
  proxy: null,
  fixedParameters: [],
  settings: {},
};

export const refuse = (path: string, message: string) => invalidInput([{ path, message }]);

/** A database has no empty user name, and a pasted address may hold only one half of a login. The other half is kept. */
function credentialEditOf(kind: Kind, stored: Credential | null, fields: EndpointEdit, read: ReadAddress) {
  const edit: CredentialEdit | null | undefined = fields.credential === undefined ? read.credential : fields.credential;
  if (kind !== "postgres" || !stored || edit?.type !== "basic") return edit;
  const password = fields.credential ? edit.password : edit.password || undefined;
  return { ...edit, username: edit.username || undefined, password };
}

function tlsAfter(kind: Kind, before: EndpointSettings | undefined, edit: EndpointEdit, read: ReadAddress): Tls | null {
  const stored = before?.tls ?? null;
  const { tls: given = stored } = edit;
  const storedKey = given?.certificate === stored?.certificate ? stored?.key : undefined;
  const tls = given && storedKey ? { ...given, key: given.key ?? storedKey } : given;
  const chosen = read.tlsMode ?? edit.tls?.mode;
  const mode = kind === "postgres" ? tlsModeToStore(before, { address: read.address, tls }, chosen) : chosen;
  return parseInput(z.object({ tls: tlsSchema.nullable() }), { tls: mode ? { ...tls, mode } : tls }).tls;
}

/** A proxy is shown without its user and password. Given back as it was shown, it keeps them. */
const proxyAfter = (stored: string | null, { proxy = stored }: EndpointEdit) =>
  stored && proxy === new URL(stored).origin ? stored : proxy;

/** `keptParts` names the parts of an entered credential that came from the stored one. */
export function mergeEndpoint(kind: Kind, before: EndpointSettings | undefined, fields: EndpointEdit) {
  const { credentialTypes, readAddress, readSettings } = connectors[kind];
  const base = before ?? NOTHING;
  const read = before && fields.address === undefined ? { address: before.address } : readAddress(fields.address ?? "");
  const edit = credentialEditOf(kind, base.credential, fields, read);
  if (edit && !credentialTypes.includes(edit.type))
    throw refuse("credential", `must be of type ${credentialTypes.join(", ") || "none"} for this kind`);
  const entered = edit && editCredential(base.credential, edit);
  const after: EndpointSettings = {
    address: read.address,
    credential: entered === undefined ? base.credential : (entered?.credential ?? null),
    tls: tlsAfter(kind, before, fields, read),
    proxy: proxyAfter(base.proxy, fields),
    fixedParameters: fields.fixedParameters ?? base.fixedParameters,
    settings: readSettings?.(fields.settings ?? base.settings) ?? {},
  };
  if (!readSettings && Object.keys(fields.settings ?? {}).length > 0)
    throw refuse("settings", "are only for a built-in");
  if (after.fixedParameters.length > 0 && kind !== "api") throw refuse("fixedParameters", "are only for an API");
  if (after.proxy && !after.address.startsWith("http")) throw refuse("proxy", "is only for an API or an MCP server");
  if (after.tls?.mode && after.address.startsWith("http"))
    throw refuse("tls.mode", "is only for Postgres: an https address is always verified");
  return { after, credentialEntered: entered !== undefined, keptParts: entered?.kept ?? [] };
}
