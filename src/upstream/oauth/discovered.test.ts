import { expect, test } from "vitest";
import { json, startSystem } from "../../../test/support/system.ts";
import { addressPolicy } from "../../platform/egress/addresses.ts";
import { createOutbound } from "../../platform/egress/egress.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { discoverClient } from "./discovered.ts";

const PUBLIC_URL = "http://localhost:1";

test.each([
  [201, '{"client_id": "c", "client_secret": "s"}', "s"],
  [200, '{"client_id": "c", "client_secret": null, "client_secret_expires_at": null}', undefined],
  [201, '{"client_id": "c", "client_secret": "s", "client_secret_expires_at": 9223372036854775807}', "s"],
])("a registration that is answered with %i %s gives a client", async (status, answer, clientSecret) => {
  const server = await startSystem();
  server.files["/.well-known/oauth-authorization-server"] = {
    issuer: `${server.url}/`,
    authorization_endpoint: `${server.url}/auth`,
    token_endpoint: `${server.url}/token`,
    registration_endpoint: `${server.url}/register`,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: ["none", "client_secret_post"],
  };
  server.answer = ({ url }, response) => json(response, url === "/register" ? status : 404, answer);
  const egress = createOutbound(addressPolicy(PUBLIC_URL, 1, []), PUBLIC_URL).via({ tls: null, proxy: null });
  const request = { address: `${server.url}/mcp`, credential: {}, redirectUri: `${PUBLIC_URL}/oauth/callback` };
  expect(await discoverClient(request, { egress, limits: defaultLimits })).toMatchObject({
    clientId: "c",
    clientSecret,
  });
});
