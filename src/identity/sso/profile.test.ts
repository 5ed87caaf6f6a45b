import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { expect, test } from "vitest";
import { json, startSystem } from "../../../test/support/system.ts";
import { addressPolicy } from "../../platform/egress/addresses.ts";
import { createOutbound } from "../../platform/egress/egress.ts";
import { defaultLimits } from "../../platform/limits.ts";
import { createIssuer } from "./issuer.ts";
import { verifyProfile } from "./profile.ts";

const PUBLIC_URL = "http://localhost:1";
const EMAIL = { email: "ada@example.test", email_verified: true };
const keys = await generateKeyPair("ES256");

/** Signs in at a provider whose answers differ from the usual ones as given. `outcome` is the address, or the error. */
async function signIn({ claims, tokens, metadata, userInfo, status = 200, path = "" }) {
  const { url, files, received } = Object.assign(await startSystem(), {
    answer: (request, response) => json(response, status, request.url === "/me" ? userInfo : answer),
  });
  const issuer = url + path;
  const payload = { iss: issuer, aud: "my-app", sub: "7", nonce: "n", ...EMAIL, ...claims };
  const jwt = new SignJWT(payload).setProtectedHeader({ alg: "ES256" }).setIssuedAt().setExpirationTime("1m");
  const answer = { access_token: "a", id_token: await jwt.sign(keys.privateKey), ...tokens };
  files["/keys"] = { keys: [await exportJWK(keys.publicKey)] };
  files[`${path.replace(/\/$/, "")}/.well-known/openid-configuration`] = {
    issuer,
    authorization_endpoint: `${url}/auth`,
    token_endpoint: `${url}/token`,
    userinfo_endpoint: `${url}/me`,
    jwks_uri: `${url}/keys`,
    ...metadata?.(issuer),
  };
  const outbound = createOutbound(addressPolicy(PUBLIC_URL, 1, []), PUBLIC_URL);
  const settings = { issuer, clientId: "my-app", clientSecret: "secret-7f3a" };
  const provider = createIssuer({ outbound, limits: defaultLimits }, settings);
  const profile = await provider
    .redeem({ code: "code-1234" })
    .then((issued) => verifyProfile(provider, issued, "n"))
    .catch((error) => error);
  return { outcome: profile.email ?? profile.message, profile, received };
}

test.each([
  ["no token_type, and an algorithm that the metadata does not list", {}],
  ["an issuer with a path and a final slash", { path: "/tenant/" }],
  ["tokens under the status 201", { status: 201 }],
  ["no access token", { tokens: { access_token: undefined } }],
  ["malformed fields that are not needed", { tokens: { expires_in: "soon", scope: [], refresh_token: null } }],
  ["a second audience and no azp", { claims: { aud: ["my-app", "books"] } }],
  ["the address only at UserInfo", { claims: { email: undefined }, userInfo: { sub: "7", ...EMAIL } }],
])("a provider with %s signs a person in", async (_name, changes) => {
  expect((await signIn(changes)).outcome).toBe(EMAIL.email);
});

test.each([
  [{ claims: { nonce: "other" } }, "another sign-in"],
  [{ claims: { azp: "other" } }, "another sign-in"],
  [{ claims: { aud: "other" } }, '"aud"'],
  [{ claims: { iss: "https://other.test" } }, '"iss"'],
  [{ claims: { email: undefined }, userInfo: { sub: "8", ...EMAIL } }, "someone other"],
  [{ metadata: (issuer) => ({ issuer: `${issuer}/other` }) }, "calls itself"],
  [{ status: 400, tokens: { error: "invalid_grant" } }, "400 invalid_grant"],
])("a sign-in with %j is refused", async (changes, reason) => {
  expect((await signIn(changes)).outcome).toContain(reason);
});

test.each([
  ...[true, "true", "True", "1", 1].map((flag) => [flag, true]),
  ...[false, "false", "False", "0", 0, "", "maybe", 2, null].map((flag) => [flag, false]),
])("the flag %j, under either name, makes verified %s", async (flag, isVerified) => {
  for (const claims of [{ email_verified: flag }, { email_verified: undefined, xms_edov: flag }])
    expect((await signIn({ claims, userInfo: { sub: "7" } })).profile.emailVerified).toBe(isVerified);
});

test.each(["https://accounts.google.com", "accounts.google.com"])("Google's token may name it %s", async (iss) => {
  const jwt = new SignJWT({ iss, aud: "my-app", sub: "7", nonce: "n", ...EMAIL }).setProtectedHeader({ alg: "ES256" });
  const google = {
    clientId: "my-app",
    metadata: async () => ({ issuer: "https://accounts.google.com" }),
    keys: async () => ({ keys: [await exportJWK(keys.publicKey)] }),
  };
  const tokens = { id_token: await jwt.setIssuedAt().setExpirationTime("1m").sign(keys.privateKey) };
  expect((await verifyProfile(google, tokens, "n")).subject).toBe("https://accounts.google.com 7");
});

test("a refusal that echoes the secret, the code or an address shows none of them", async () => {
  const tokens = { error: "invalid_grant", error_description: "secret-7f3a code-1234 ada@acme.test" };
  expect((await signIn({ status: 400, tokens })).outcome).not.toMatch(/7f3a|1234|ada@/);
});

test("the secret goes in a Basic header, unless the provider takes it only in the form", async () => {
  const [inHeader] = (await signIn({})).received;
  expect(inHeader.headers.authorization).toBe(`Basic ${btoa("my-app:secret-7f3a")}`);
  const metadata = () => ({ token_endpoint_auth_methods_supported: ["client_secret_post"] });
  const [inForm] = (await signIn({ metadata })).received;
  expect([inForm.headers.authorization, inForm.body]).toEqual([undefined, expect.stringContaining("=secret-7f3a")]);
});
