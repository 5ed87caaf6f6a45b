// A credential goes only where it was entered for. Changing the origin, the proxy or the TLS trust needs it entered again.
import { z } from "zod";
import type { Connection } from "../../catalog/connections.ts";
import {
  afterNewLogin,
  type Endpoint,
  type EndpointSettings,
  type Environment,
  openLogin,
  saveEndpoint,
  updateEndpoint,
} from "../../catalog/endpoints.ts";
import { NOT_SIGNED_IN, UNCHECKED } from "../../catalog/health.ts";
import { resetTokens } from "../../catalog/oauth-tokens.ts";
import { credentialSchema, isOAuth, slotOf } from "../../connectors/credential.ts";
import { fixedParameterSchema } from "../../connectors/settings.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import { connectors, type Kind } from "../../integrations/registry.ts";
import { proxySchema, tlsSchema } from "../../platform/egress/transport.ts";
import { invalidInput } from "../../platform/errors.ts";
import { jsonObject, text } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Db } from "../../platform/store/store.ts";

export const endpointFields = z.strictObject({
  address: text(2000).trim().optional(),
  credential: credentialSchema.nullish(),
  tls: tlsSchema.nullish(),
  proxy: proxySchema.nullish(),
  fixedParameters: z.array(fixedParameterSchema).max(20).optional(),
  settings: jsonObject.optional().describe("A built-in's own, as its settingsSchema has them"),
});
type EndpointFields = z.infer<typeof endpointFields>;

const NOTHING: EndpointSettings = {
  address: "",
  credential: null,
  tls: null,
  proxy: null,
  fixedParameters: [],
  settings: {},
};

const refuse = (path: string, message: string) => invalidInput([{ path, message }]);
const differ = (a: unknown, b: unknown) => digestOf(a) !== digestOf(b);
const originOf = (address: string) => /^[^/]*\/\/[^/]*/.exec(address)?.[0];

export function mergeEndpoint(kind: Kind, before: EndpointSettings | undefined, fields: EndpointFields) {
  const { credentialTypes, readAddress, readSettings } = connectors[kind];
  const base = before ?? NOTHING;
  const read = before && fields.address === undefined ? { address: before.address } : readAddress(fields.address ?? "");
  const entered = fields.credential === undefined ? read.credential : fields.credential;
  const { tls = base.tls, proxy = base.proxy, fixedParameters = base.fixedParameters } = fields;
  const after: EndpointSettings = {
    address: read.address,
    credential: entered === undefined ? base.credential : entered,
    tls: read.tlsMode ? { ...tls, mode: read.tlsMode } : tls,
    proxy,
    fixedParameters,
    settings: readSettings?.(fields.settings ?? base.settings) ?? {},
  };
  if (!readSettings && Object.keys(fields.settings ?? {}).length > 0)
    throw refuse("settings", "are only for a built-in");

  if (entered && !credentialTypes.includes(entered.type))
    throw refuse("credential", `must be of type ${credentialTypes.join(", ") || "none"} for this kind`);
  if (fixedParameters.length > 0 && kind !== "api") throw refuse("fixedParameters", "are only for an API");
  if (proxy && !after.address.startsWith("http")) throw refuse("proxy", "is only for an API or an MCP server");
  if (after.tls?.mode && after.address.startsWith("http"))
    throw refuse("tls.mode", "is only for Postgres: an https address is always verified");
  return { after, credentialEntered: entered !== undefined };
}

function checkEdit(
  principal: Principal,
  before: EndpointSettings,
  after: EndpointSettings,
  credentialEntered: boolean,
  tlsEntered: boolean,
) {
  const rerouted = differ([after.tls, after.proxy], [before.tls, before.proxy]);
  if (after.address !== before.address) requirePerson(principal, "Changing an address");
  if (rerouted) requirePerson(principal, "Changing the proxy or TLS settings");
  if (differ(after.fixedParameters, before.fixedParameters)) requirePerson(principal, "Changing fixed parameters");
  if (differ(after.settings, before.settings)) requirePerson(principal, "Changing a built-in's settings");
  // A header or parameter of a token's choosing would be added to every approved request, unseen.
  if (differ(after.credential && slotOf(after.credential), before.credential && slotOf(before.credential))) {
    requirePerson(principal, "Changing where a credential goes");
  }
  const moved = originOf(after.address) !== originOf(before.address);
  if ((moved || rerouted) && before.credential && !credentialEntered) {
    throw refuse(
      "credential",
      `must be entered again, because ${moved ? "the new address has another origin" : "the proxy or TLS settings changed"}`,
    );
  }
  if (moved && before.tls?.key && !tlsEntered)
    throw refuse(
      "tls",
      "must be entered again with its client certificate, because the new address has another origin",
    );
}

interface Editing {
  tx: Db;
  secrets: Secrets;
  principal: Principal;
  connection: Pick<Connection, "id" | "kind">;
}

/** Creates or changes one environment. Tells whether anything of it is new. */
export async function editEndpoint(
  { tx, secrets, principal, connection }: Editing,
  environment: Environment,
  endpoint: Endpoint | null,
  fields: EndpointFields,
): Promise<boolean> {
  const before = endpoint
    ? {
        ...openLogin(secrets, endpoint),
        address: endpoint.address,
        fixedParameters: endpoint.fixedParameters,
        settings: endpoint.settings,
      }
    : undefined;
  const { after, credentialEntered } = mergeEndpoint(connection.kind, before, fields);
  if (before) checkEdit(principal, before, after, credentialEntered, fields.tls !== undefined);
  if (before && !credentialEntered && !differ(before, after)) return false;

  const saved = await saveEndpoint(tx, secrets, { id: endpoint?.id, connectionId: connection.id, environment }, after);
  const signsIn = isOAuth(after.credential) && after.credential.type !== "oauth2_client_credentials";
  if (credentialEntered) await resetTokens(tx, secrets, saved.id, null);
  await updateEndpoint(tx, saved, {
    ...(endpoint && afterNewLogin(endpoint)),
    // Fixed parameters and settings are in the requests that wait, so those no longer fit, whatever the account check says.
    ...(endpoint &&
      differ([after.fixedParameters, after.settings], [endpoint.fixedParameters, endpoint.settings]) && {
        accountVersion: endpoint.accountVersion + 1,
      }),
    ...(signsIn && (credentialEntered || saved.health === "needs_sign_in") ? NOT_SIGNED_IN : UNCHECKED),
  });
  return true;
}
