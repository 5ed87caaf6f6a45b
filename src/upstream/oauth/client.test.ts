// Real token endpoints depart from RFC 6749 in many small ways. These tests pin down what is sent, and what is
// accepted.
import { expect, test } from "vitest";
import { json, startSystem } from "../../../test/support/system.ts";
import { addressPolicy } from "../../platform/egress/addresses.ts";
import { createOutbound } from "../../platform/egress/egress.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { requestTokens } from "./client.ts";

const GRANT = { grant_type: "refresh_token", refresh_token: "old-refresh-7f3a" };
const SECRET = "the secret-7_f.3:a%";

/** Starts a token endpoint on plain http. `answer` is a handler, or the body of a 200. */
async function tokenEndpoint(answer, { publicUrl = "http://localhost:1", ...limits } = {}) {
  const system = await startSystem();
  system.answer = typeof answer === "function" ? answer : (_request, response) => json(response, 200, answer);
  const egress = createOutbound(addressPolicy(publicUrl, 1, []), publicUrl).via({ tls: null, proxy: null });
  const client = { tokenUrl: `${system.url}/token?tenant=1`, clientId: "my-app_1.example", clientSecret: SECRET };
  system.request = (changes) =>
    requestTokens({ ...client, ...changes }, GRANT, egress, { ...defaultLimits, ...limits }).catch((error) => error);
  return system;
}
const answering = (status, body, headers) => (_request, response) =>
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

test.each([
  [{}, `Basic ${btoa("my-app_1.example:the%20secret-7_f.3%3Aa%25")}`, {}],
  [{ clientAuthentication: "body" }, undefined, { client_id: "my-app_1.example", client_secret: SECRET }],
  [{ clientSecret: undefined, resource: "urn:a" }, undefined, { client_id: "my-app_1.example", resource: "urn:a" }],
])("the client %j authenticates in one place only", async (client, authorization, fields) => {
  const endpoint = await tokenEndpoint({ access_token: "a" });
  await endpoint.request(client);
  const [{ url, headers, body }] = endpoint.received;
  expect([url, headers.authorization, headers["content-type"], headers.accept]).toEqual([
    "/token?tenant=1",
    authorization,
    "application/x-www-form-urlencoded",
    "application/json",
  ]);
  expect(Object.fromEntries(new URLSearchParams(body))).toEqual({ ...GRANT, ...fields });
});

test.each([
  {},
  { token_type: "bot" },
  { token_type: null },
  { expires_in: null },
  { expires_in: -1 },
  { expires_in: 0 },
  { expires_in: "never" },
  { refresh_token: null },
  { refresh_token: "" },
  { scope: ["read", "write"] },
  { id_token: "not a JWT" },
  { id_token: null },
  { error: null },
])("a token that comes with %j is accepted, and the old refresh token stays", async (fields) => {
  const endpoint = await tokenEndpoint({ access_token: "a", ...fields });
  expect(await endpoint.request()).toEqual({ accessToken: "a", refreshToken: GRANT.refresh_token, renewAt: null });
});

test.each([3600, "3600"])("a lifetime of %j is renewed a minute early, under any content type", async (lifetime) => {
  const answer = { access_token: "a", refresh_token: "new", expires_in: lifetime };
  const endpoint = await tokenEndpoint(answering(200, answer, { "content-type": "text/html" }));
  const before = Date.now();
  const { refreshToken, renewAt } = await endpoint.request();
  expect([refreshToken, renewAt - 3_540_000 >= before, renewAt - 3_540_000 <= Date.now()]).toEqual(["new", true, true]);
});

test.each([
  [200, { error: "bad_refresh_token" }, "needs_sign_in"],
  [200, { ok: false, error: "invalid_refresh_token" }, "needs_sign_in"],
  [400, { error: "invalid_grant" }, "needs_sign_in"],
  [401, "<html>", "needs_sign_in"],
  [400, { error: "temporarily_unavailable" }, "upstream_failed"],
  [503, { error: "invalid_grant" }, "upstream_failed"],
  [400, { access_token: "a" }, "upstream_failed"],
  [200, { access_token: "a\r\nb: c" }, "upstream_failed"],
  [200, "access_token=a&token_type=bearer", "upstream_failed"],
  [204, "", "upstream_failed"],
  [999, "", "upstream_failed"],
])("the answer %i %j gives %s", async (status, body, code) => {
  expect((await (await tokenEndpoint(answering(status, body))).request()).code).toBe(code);
});

test.each([201, 202])("a token under the status %i is accepted", async (status) => {
  expect((await (await tokenEndpoint(answering(status, { access_token: "a" }))).request()).accessToken).toBe("a");
});

test("Slack's user token comes with its own refresh token and lifetime, and is not mixed with a bot's", async () => {
  const nested = { ok: true, authed_user: { access_token: "user", refresh_token: "users", expires_in: 43_200 } };
  const tokensOf = async (answer) => (await tokenEndpoint(answer)).request();
  expect(await tokensOf(nested)).toEqual({ accessToken: "user", refreshToken: "users", renewAt: expect.any(Number) });
  expect(await tokensOf({ ...nested, access_token: "bot" })).toEqual({
    accessToken: "bot",
    refreshToken: GRANT.refresh_token,
    renewAt: null,
  });
});

test("an answer that breaks off counts as a failure to get a token", async () => {
  const endpoint = await tokenEndpoint((_request, response) => response.destroy());
  expect((await endpoint.request()).data.cause).toBe("no_token");
});

test("a refused client is recognized behind a challenge, and no echoed secret is in the error", async () => {
  const endpoint = await tokenEndpoint(({ headers, body }, response) => {
    const answer = { error: "invalid_client", error_description: `${SECRET}\n${headers.authorization} ${body}` };
    answering(401, answer, { "www-authenticate": 'Basic realm="token"' })(null, response);
  });
  const { data, message } = await endpoint.request();
  expect(data.clientRefused).toBe(true);
  expect(message).toContain(
    "(401 invalid_client [redacted] Basic [redacted] grant_type=refresh_token&refresh_token=[redacted])",
  );
});

test("a redirect is not followed", async () => {
  const endpoint = await tokenEndpoint(answering(307, "", { location: "/elsewhere" }));
  expect([(await endpoint.request()).data.cause, endpoint.received.length]).toEqual(["no_token", 1]);
});

test("the outbound rules, the size limit and the timeout apply", async () => {
  const hosted = await tokenEndpoint({ access_token: "a" }, { publicUrl: "https://countersign.example.test" });
  expect([(await hosted.request()).code, hosted.received]).toEqual(["address_refused", []]);
  const large = await tokenEndpoint({ access_token: "a".repeat(2 ** 20) });
  expect((await large.request()).code).toBe("limit_exceeded");
  const silent = await tokenEndpoint(() => {}, { upstreamSeconds: 0.05 });
  expect((await silent.request()).data.cause).toBe("timeout");
});

test("a server that cannot be reached has not refused", async () => {
  const endpoint = await tokenEndpoint({});
  await endpoint.stop();
  expect(await endpoint.request()).toMatchObject({ code: "upstream_failed", data: { cause: "unreachable" } });
});
