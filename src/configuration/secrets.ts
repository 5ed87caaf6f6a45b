// No secret is exported. A credential is rebuilt from its non-secret slot, with a variable in place of each secret.
import type { Connection } from "../catalog/connections.ts";
import type { Endpoint } from "../catalog/endpoints.ts";
import { decryptLogin, type LoginSecrets } from "../catalog/logins.ts";
import { withEffectiveMode } from "../connections/endpoint-merge.ts";
import { type Credential, slotOf } from "../kinds/credential.ts";
import { findSecrets } from "../kinds/credential-secrets.ts";
import { connectorOf, connectors } from "../kinds/registry.ts";
import type { JsonObject } from "../platform/json.ts";
import { createRedactor } from "../platform/redaction.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { ConfiguredEndpoint } from "./schema.ts";

type Variable = (part: string) => string;

function withVariables(credential: Credential, variable: Variable): JsonObject {
  const { names = [], ...slot } = slotOf(credential);
  switch (credential.type) {
    case "bearer":
      return { ...slot, token: variable("TOKEN") };
    case "basic":
      // Some systems take their key as the user name.
      return { ...slot, username: variable("USERNAME"), password: variable("PASSWORD") };
    case "header":
    case "query":
      return { ...slot, value: variable("KEY") };
    case "headers":
      return { ...slot, headers: names.map((name, index) => ({ name, value: variable(`KEY_${index + 1}`) })) };
    case "oauth2_client_credentials":
    case "oauth2_authorization_code":
    case "oauth2_discovered":
      return { ...slot, ...(credential.clientSecret && { clientSecret: variable("CLIENT_SECRET") }) };
  }
}

const hasLogin = (proxy: string) => new URL(proxy).href !== `${new URL(proxy).origin}/`;

/** Exports one environment of a connection. */
export function exportEndpoint(secrets: Secrets, connection: Connection, endpoint: Endpoint): ConfiguredEndpoint {
  const { credential, tls, proxy }: LoginSecrets = decryptLogin(secrets, endpoint.login);
  const { address, fixedParameters, settings, environment, transport } = endpoint;
  // A connection's name never has two underscores in a row, so two connections never share a variable.
  const prefix = `${connection.name.toUpperCase()}__${environment === "test" ? "TEST_" : ""}`;
  const variable: Variable = (part) => `\${${prefix}${part}}`;
  const connector = connectorOf(connection);
  // A file without the mode would create a connection that verifies the certificate, which this one may not do.
  const shownTls = connector.tlsModes?.verifiesByDefault(address)
    ? withEffectiveMode(connector, transport.tls)
    : transport.tls;
  return {
    address,
    credential: credential && withVariables(credential, variable),
    tls: shownTls && { ...shownTls, ...(tls?.key && { key: variable("TLS_KEY") }) },
    proxy: proxy && hasLogin(proxy) ? variable("PROXY") : transport.proxy,
    fixedParameters,
    settings,
  };
}

/** Removes the connection's secrets from text that a person typed, such as a proof's input. */
export const createLoginRedactor = (secrets: Secrets, { kind, live, test }: Connection) =>
  createRedactor(
    (test ? [live, test] : [live]).flatMap(
      ({ address, login }) => findSecrets(connectors[kind], address, decryptLogin(secrets, login).credential).echoed,
    ),
  );
