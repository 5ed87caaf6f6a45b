// No secret is exported. A credential is rebuilt from its slot, which is public, with a variable where each secret was.
import type { Endpoint } from "../../catalog/endpoints.ts";
import type { LoginSecrets } from "../../catalog/logins.ts";
import { decryptLogin } from "../../catalog/logins.ts";
import { type Credential, slotOf } from "../../kinds/credential.ts";
import { secretsEchoedBy } from "../../kinds/credential-secrets.ts";
import { effectiveTlsMode, isOnThisMachine } from "../../kinds/postgres/tls-mode.ts";
import type { JsonObject } from "../../platform/json.ts";
import { createRedactor } from "../../platform/redaction.ts";
import type { Secrets } from "../../platform/secrets.ts";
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

export function configuredEndpoint(secrets: Secrets, connectionName: string, endpoint: Endpoint): ConfiguredEndpoint {
  const { credential, tls, proxy }: LoginSecrets = decryptLogin(secrets, endpoint.login);
  const { address, fixedParameters, settings, environment, transport } = endpoint;
  // No name has two underscores in a row, so two connections never share a variable.
  const prefix = `${connectionName.toUpperCase()}__${environment === "test" ? "TEST_" : ""}`;
  const variable: Variable = (part) => `\${${prefix}${part}}`;
  // Applied without its mode, the file would make a connection that verifies, which this one may not.
  const needsMode = address.startsWith("postgres:") && !isOnThisMachine(address);
  const shownTls = needsMode ? { ...transport.tls, mode: effectiveTlsMode(transport.tls) } : transport.tls;
  return {
    address,
    credential: credential && withVariables(credential, variable),
    tls: shownTls && { ...shownTls, ...(tls?.key && { key: variable("TLS_KEY") }) },
    proxy: proxy && hasLogin(proxy) ? variable("PROXY") : transport.proxy,
    fixedParameters,
    settings,
  };
}

/** For what a person typed, such as a proof's input, in case they typed the credential there too. */
export const redactorOf = (secrets: Secrets, endpoints: (Endpoint | null)[]) =>
  createRedactor(
    endpoints.flatMap((endpoint) =>
      endpoint ? secretsEchoedBy(endpoint.address, decryptLogin(secrets, endpoint.login).credential) : [],
    ),
  );
