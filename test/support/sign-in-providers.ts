// Stand-ins for hosted sign-in servers, each answering in the form that its provider documents. They are as strict as
// the strictest: a refresh token works once, a refresh ends the earlier access token, and a firewall stands in front.
import { randomBytes } from "node:crypto";
import { json, startSystem } from "./system.ts";

export const APP = { clientId: "my-app", clientSecret: "the-app-secret-7f3a" };

/** `answer` builds a token answer from the new tokens, the grant's type and the API's address. */
export const PROVIDERS = {
  salesforce: {
    answer: ({ access, refresh, grant, api }) => ({
      access_token: access,
      ...(grant !== "client_credentials" && { refresh_token: refresh }),
      signature: "c2lnbmVkLWJ5LXRoZS1zZXJ2ZXI=",
      instance_url: api,
      id: "https://login.example.test/id/00D5g000004/0055g00000A",
      token_type: "Bearer",
      issued_at: String(Date.now()),
    }),
  },
  quickbooks: {
    callback: { realmId: "9341452837465123987" },
    answer: ({ access, refresh }) => ({
      token_type: "bearer",
      expires_in: 3600,
      refresh_token: refresh,
      x_refresh_token_expires_in: 8_726_400,
      access_token: access,
    }),
  },
  github: { answer: ({ access }) => ({ access_token: access, scope: "repo", token_type: "bearer" }) },
  /** With user scopes only, and with token rotation. Only the first answer nests the tokens. */
  slack: {
    answer({ access, refresh, grant }) {
      const tokens = { access_token: access, token_type: "user", refresh_token: refresh, expires_in: 43_200 };
      const team = { id: "T9TK3CUKW", name: "Acme" };
      return { ok: true, team, ...(grant === "refresh_token" ? tokens : { authed_user: { id: "U1234", ...tokens } }) };
    },
  },
  supabase: {
    status: 201,
    answer: ({ access, refresh }) => ({ access_token: access, refresh_token: refresh, expires_in: 86_400 }),
  },
};

/** Answers as a firewall does if the request has no User-Agent, and says whether it did. */
export const isBlocked = ({ headers }, response) =>
  !headers["user-agent"] && Boolean(response.writeHead(403, { "content-type": "text/html" }).end("<h1>Forbidden</h1>"));

export async function startProvider({ answer, callback = {}, status = 200 }) {
  const server = await startSystem();
  const current = {};
  const provider = {
    url: server.url,
    callback,
    /** The address that token answers name, if they name one. */
    api: undefined,
    /** The type of each grant that gave a token. */
    grants: [],
    issued: [],
    /** `[status, body]`, to refuse every token request with. */
    refusal: undefined,
    accepts: ({ headers }) => headers.authorization === `Bearer ${current.access}`,
    endAccessToken: () => Object.assign(current, { access: "ended" }),
  };

  function token(form, response) {
    const grant = form.get("grant_type");
    if (provider.refusal) return json(response, ...provider.refusal);
    if (grant === "refresh_token" && form.get("refresh_token") !== current.refresh)
      return json(response, 400, { error: "invalid_grant", error_description: "expired access/refresh token" });
    const [access, refresh] = [randomBytes(16).toString("hex"), randomBytes(16).toString("hex")];
    Object.assign(current, { access, refresh });
    provider.grants.push(grant);
    provider.issued.push(access, refresh);
    return json(response, status, answer({ access, refresh, grant, api: provider.api }));
  }

  server.answer = (request, response) => {
    if (isBlocked(request, response)) return undefined;
    const { pathname, searchParams } = new URL(request.url, server.url);
    if (pathname === "/token") return token(new URLSearchParams(request.body), response);
    if (pathname === "/register") return json(response, 201, { client_id: APP.clientId });
    if (pathname === "/.well-known/oauth-authorization-server")
      return json(response, 200, {
        issuer: server.url,
        authorization_endpoint: `${server.url}/authorize`,
        token_endpoint: `${server.url}/token`,
        registration_endpoint: `${server.url}/register`,
        code_challenge_methods_supported: ["S256"],
      });
    // Salesforce's sign-in host answers a call of the API like this, whatever its token.
    if (pathname !== "/authorize")
      return json(response, 401, [{ message: "Session expired or invalid", errorCode: "INVALID_SESSION_ID" }]);
    const back = new URLSearchParams({ code: "the-code-7f3a", state: searchParams.get("state"), ...provider.callback });
    return response.writeHead(302, { location: `${searchParams.get("redirect_uri")}?${back}` }).end();
  };
  return provider;
}
