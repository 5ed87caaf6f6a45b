// Merges an edit with an environment's stored settings, and validates the result. Omitted fields keep their values.

import { z } from "zod";
import type { EndpointSettings } from "../catalog/endpoints.ts";
import type { Connector, ReadAddress } from "../kinds/connector.ts";
import { credentialSchema } from "../kinds/credential.ts";
import { type CredentialEdit, credentialEditSchema, editCredential } from "../kinds/credential-edit.ts";
import { fixedParameterSchema } from "../kinds/settings.ts";
import { proxySchema, type Tls, tlsFieldsSchema, tlsSchema } from "../platform/egress/transport.ts";
import { invalidField } from "../platform/errors.ts";
import { jsonObject, parseInput, text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";

/** The fields of one environment, when a connection is created. */
export const endpointFields = z.strictObject({
  address: text(2000).trim().optional(),
  credential: credentialSchema.nullish(),
  tls: tlsSchema.nullish(),
  proxy: proxySchema.nullish(),
  fixedParameters: z.array(fixedParameterSchema).max(20).optional(),
  settings: jsonObject.optional().describe("A built-in's settings, as its settingsSchema describes"),
});

/** The fields of one environment in an edit, which need not repeat the stored secrets. */
export const endpointEditFields = endpointFields.extend({
  credential: credentialEditSchema.nullish(),
  tls: tlsFieldsSchema.nullish().describe("Give the stored client certificate without a key to keep its key"),
});
export type EndpointEdit = z.infer<typeof endpointEditFields>;

const EMPTY: EndpointSettings = {
  address: "",
  credential: null,
  tls: null,
  proxy: null,
  fixedParameters: [],
  settings: {},
};

/**
 * Takes the credential from the edit, or else from its address. With `keepsEmptyParts`, an empty user name keeps the
 * stored one, and so does a password that a pasted address lacks.
 */
function readCredentialEdit(keepsEmptyParts: boolean, fields: EndpointEdit, read: ReadAddress) {
  const edit: CredentialEdit | null | undefined = fields.credential === undefined ? read.credential : fields.credential;
  if (!keepsEmptyParts || edit?.type !== "basic") return edit;
  const password = fields.credential ? edit.password : edit.password || undefined;
  return { ...edit, username: edit.username || undefined, password };
}

function mergeTls(
  { tlsModes }: Connector,
  before: EndpointSettings | undefined,
  edit: EndpointEdit,
  read: ReadAddress,
) {
  const stored = before?.tls ?? null;
  const { tls: given = stored } = edit;
  const storedKey = given?.certificate === stored?.certificate ? stored?.key : undefined;
  const tls = given && storedKey ? { ...given, key: given.key ?? storedKey } : given;
  const chosen = read.tlsMode ?? edit.tls?.mode;
  const mode = tlsModes ? tlsModes.toStore(before, { address: read.address, tls }, chosen) : chosen;
  return parseInput(z.object({ tls: tlsSchema.nullable() }), { tls: mode ? { ...tls, mode } : tls }).tls;
}

/** The API shows a proxy without its user and password. A proxy that is sent back in that form keeps them. */
const mergeProxy = (stored: string | null, { proxy = stored }: EndpointEdit) =>
  stored && proxy === new URL(stored).origin ? stored : proxy;

/**
 * Returns the settings `after` the edit. `keptParts` names the parts of an entered credential that came from the store.
 */
export function mergeEndpoint(connector: Connector, before: EndpointSettings | undefined, fields: EndpointEdit) {
  const { credentialTypes, readAddress, readSettings, signsInAsRole, takesFixedParameters, usesHttp } = connector;
  const base = before ?? EMPTY;
  const read = before && fields.address === undefined ? { address: before.address } : readAddress(fields.address ?? "");
  const edit = readCredentialEdit(Boolean(signsInAsRole && base.credential), fields, read);
  if (edit && !credentialTypes.includes(edit.type))
    throw invalidField("credential", `must be of type ${credentialTypes.join(", ") || "none"} for this kind`);
  const entered = edit && editCredential(base.credential, edit);
  const after: EndpointSettings = {
    address: read.address,
    credential: entered === undefined ? base.credential : (entered?.credential ?? null),
    tls: mergeTls(connector, before, fields, read),
    proxy: mergeProxy(base.proxy, fields),
    fixedParameters: fields.fixedParameters ?? base.fixedParameters,
    settings: readSettings?.(fields.settings ?? base.settings) ?? {},
  };
  if (!readSettings && Object.keys(fields.settings ?? {}).length > 0)
    throw invalidField("settings", "are only for a built-in");
  if (after.fixedParameters.length > 0 && !takesFixedParameters)
    throw invalidField("fixedParameters", "are only for an API");
  if (after.proxy && !usesHttp) throw invalidField("proxy", "is only for an API or an MCP server");
  if (after.tls?.mode && usesHttp)
    throw invalidField("tls.mode", "is only for Postgres: an https address is always verified");
  return { after, credentialEntered: entered !== undefined, keptParts: entered?.kept ?? [] };
}

/** Refuses the fields that make no sense for a connection whose data is in Countersign's own store. */
export function checkFitsKind({ isInternal }: Connector, input: JsonObject) {
  const path = (["test", "tls", "credential"] as const).find((field) => input[field]);
  if (isInternal && path) throw invalidField(path, "is not for a knowledge base. Leave it out");
}

/** Returns TLS settings with the mode in effect filled in, for a kind that has TLS modes. */
export const withEffectiveMode = <Given extends Omit<Tls, "key">>({ tlsModes }: Connector, tls: Given | null) =>
  tlsModes ? { ...tls, mode: tlsModes.effective(tls) } : tls;
