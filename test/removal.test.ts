// Nothing that was issued before a removal reaches that organization again.
import { hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { EMAIL, FOR_EVER } from "./releases/views.ts";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { clientOf, PASSWORD, signIn, withToken } from "./support/client.ts";
import { newOrganization, working } from "./support/organization.ts";
import { addUser, ENGINES, newStore, serve, sharedProduct } from "./support/product.ts";
import { codeOf, invite, newEmail, visitor } from "./support/signing-in.ts";
import { json } from "./support/system.ts";

const secretOf = (url) => url.split("#")[1];
const remove = (org, { userId }) => org.admin.ok("DELETE", `${org.base}/members/${userId}`);

async function inviteBack(org, person, role = "admin") {
  const { url } = await org.admin.post(`${org.base}/invitations`, { email: person.email, role });
  return person.post("/invitations/accept", { secret: secretOf(url) });
}

describe.each(ENGINES)("a removal, on %s", (engine) => {
  const product = sharedProduct(engine);

  async function tokenForAll(person, name) {
    const { token, id } = await person.post("/tokens", { scope: "admin", name });
    return { ...withToken(product, token), id };
  }

  /** An Admin of an organization whose members hold `finance`, who also belongs to another. */
  async function memberOfTwo() {
    const [org, other] = [await working(product), await newOrganization(product)];
    await org.goLive("members", ["finance"]);
    const person = await org.member("admin");
    await inviteBack(other, person);
    return { org, other, person };
  }

  /** The person has allowed an MCP client, which holds a code. */
  async function allowClient(person, org) {
    const [redirect, verifier] = ["https://assistant.example.test/back", "v".repeat(43)];
    const send = async (path, body) => (await fetch(product.url + path, { method: "POST", body })).json();
    const { client_id } = await send("/oauth/register", JSON.stringify({ redirect_uris: [redirect] }));
    const query = new URLSearchParams({
      client_id,
      response_type: "code",
      redirect_uri: redirect,
      code_challenge: hash("sha256", verifier, "base64url"),
      code_challenge_method: "S256",
    });
    const code = new URL((await person.post("/consent/allow", { query: String(query), org })).url).searchParams.get(
      "code",
    );
    const token = (fields) => send("/oauth/token", new URLSearchParams({ client_id, ...fields }));
    return {
      redeem: () => token({ grant_type: "authorization_code", code, code_verifier: verifier }),
      refresh: ({ refresh_token }) => token({ grant_type: "refresh_token", refresh_token }),
    };
  }

  async function statusAtMcp({ access_token }, org) {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const { status } = await fetch(`${product.url}/mcp?org=${org.name}`, {
      method: "POST",
      headers: { ...headers, authorization: `Bearer ${access_token}` },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    });
    return status;
  }

  test("old sessions and tokens stay out when the person returns, and go on in their other organization", async () => {
    const { org, other, person } = await memberOfTwo();
    const [forOne, forAll] = [await org.token("use", person), await tokenForAll(person)];
    const [narrow, wide] = [await allowClient(person, org.name), await allowClient(person)];
    const [unusedNarrow, unusedWide] = [await allowClient(person, org.name), await allowClient(person)];
    const [narrowGrant, wideGrant] = [await narrow.redeem(), await wide.redeem()];
    expect([await statusAtMcp(narrowGrant, org), await statusAtMcp(wideGrant, org)]).toEqual([200, 200]);

    await remove(org, person);
    const madeMeanwhile = await tokenForAll(person);
    expect(await inviteBack(org, person)).toMatchObject({ signInAgain: true });
    const madeSince = await tokenForAll(person);

    expect((await org.read(person)).body).toMatchObject({
      code: "unauthenticated",
      message: expect.stringContaining("Sign in again"),
    });
    expect(await person.get("/me")).toMatchObject({
      organizations: [{ name: other.name }],
      signInAgainFor: [org.name],
    });
    expect((await org.read(forOne)).body.code).toBe("unauthenticated");
    for (const token of [forAll, madeMeanwhile, madeSince])
      expect([(await org.read(token)).body.code, await token.code("GET", other.base)]).toEqual(["not_found", "ok"]);
    for (const refused of [await narrow.refresh(narrowGrant), await unusedNarrow.redeem()])
      expect(refused.error).toBe("invalid_grant");
    for (const grant of [await wide.refresh(wideGrant), await unusedWide.redeem()])
      expect([await statusAtMcp(grant, org), await statusAtMcp(grant, other)]).toEqual([404, 200]);
    expect(org.system.received).toEqual([]);

    const anew = await signIn(product, person.email);
    const newToken = await tokenForAll(anew);
    expect([(await org.read(anew)).status, (await org.read(newToken)).status]).toEqual([200, 200]);
    expect((await anew.get("/tokens")).items.find(({ id }) => id === forAll.id).endedIn).toEqual([org.name]);
    await remove(org, person);
    await addUser(product.store, person.email, org.name, "admin");
    expect([(await org.read(anew)).status, (await org.read(newToken)).status]).toEqual([401, 404]);
  });

  test("their runs, waiting writes, invitations and place among named approvers end with it", async () => {
    const { org, person } = await memberOfTwo();
    const stages = [{ name: "ask", instructions: "Pay it.", resources: ["finance.pay"] }];
    await org.publish("scripts/ask", { stages, tests: [{ input: {}, outputs: { ask: {} } }] });
    await org.goLive("members", ["finance"], "ask");
    await org.admin.ok("PATCH", org.finance, { approvers: [person.userId] });
    const [own, agents] = [await org.pay(1, {}, person), await org.pay(2)];
    const waiting = await org.run({ script: "ask", input: {} }, person);
    const link = await invite({ ...org, admin: person }, newEmail());
    const reading = Promise.withResolvers();
    org.system.answer = (_request, response) => reading.resolve(response);
    const running = org.run(
      'await api.finance.getInvoice({ id: "1" }); await api.finance.pay({ body: { amount: 3 } })',
      person,
    );
    const response = await reading.promise;

    await remove(org, person);
    await inviteBack(org, person);
    json(response, 200, { id: "1", total: 3 });
    expect(await running).toMatchObject({ status: "failed", error: { code: "not_offered" }, writes: [] });
    expect(waiting.status).toBe("waiting");
    expect((await org.admin.get(`${org.base}/runs/${waiting.runId}`)).status).toBe("cancelled");
    expect(await clientOf(product).code("POST", "/invitations/inspect", { secret: secretOf(link) })).toBe("not_found");
    for (const decider of [await signIn(product, person.email), org.admin])
      expect((await org.approve(agents, decider)).body.message).toContain("have all been removed");

    await org.admin.ok("PATCH", org.finance, { approvers: null });
    expect((await org.write(own)).status).toBe("cancelled");
    expect(await org.admin.code("POST", `${org.base}/writes/${own.writeId}/requeue`)).toBe("not_offered");
  });

  test("an Admin sees a member's tokens, and ends one for their own organization only", async () => {
    const { org, other, person } = await memberOfTwo();
    const [forOne, forAll] = [await org.token("use", person), await tokenForAll(person)];
    const elsewhere = await other.token("use", person);
    const forAgent = await person.post(`${org.base}/agents/clerk/tokens`);
    const write = await org.pay(1, {}, forAll);
    const path = `${org.base}/members/${person.userId}/tokens`;
    const states = async () =>
      Object.fromEntries((await org.admin.get(path)).items.map(({ id, state }) => [id, state]));
    const allIn = (state) => ({ [forOne.id]: state, [forAll.id]: state, [forAgent.id]: state });
    expect(await states()).toEqual(allIn("active"));
    expect(await org.admin.code("POST", `${path}/${elsewhere.id}/revoke`)).toBe("not_found");

    for (const { id } of [forOne, forAll, forAll, forAgent]) await org.admin.post(`${path}/${id}/revoke`);
    expect(await states()).toEqual(allIn("revoked"));
    const callers = [forOne, forAll, withToken(product, forAgent.token), person];
    expect(await Array.fromAsync(callers, async (each) => (await org.read(each)).status)).toEqual([401, 404, 401, 200]);
    expect(await forAll.code("GET", other.base)).toBe("ok");
    expect((await org.write(write)).status).toBe("cancelled");
    expect(await org.log("search=token.revoke")).toHaveLength(3);
  });

  test("a demotion by user add cancels the person's waiting writes at once", async () => {
    const { org, person } = await memberOfTwo();
    const writes = [await org.pay(1, {}, person), await org.pay(2)];
    await addUser(product.store, person.email, org.name, "reader");
    expect(await Array.fromAsync(writes, org.write)).toMatchObject([{ status: "cancelled" }, { status: "pending" }]);
  });

  if (engine !== "sqlite") return;

  test("turning two-factor codes on does not make an old session new", async () => {
    const org = await newOrganization(product);
    const person = await org.member("reader");
    const browser = visitor(product, person.cookie);
    const { totpURI } = (await browser.auth("two-factor/enable", { password: PASSWORD })).body;
    await remove(org, person);
    await inviteBack(org, person);
    await browser.auth("two-factor/confirm", { code: codeOf(new URL(totpURI).searchParams.get("secret")) });
    expect(await browser.get("/me")).toMatchObject({ signInAgainFor: [org.name] });
  });

  const open = sharedBrowser();

  test("in the console, an Admin revokes a member's token, and a returned member is asked to sign in again", async () => {
    const org = await newOrganization(product);
    const person = await org.member("approver");
    const token = await tokenForAll(person, "Laptop");
    const admin = await open(`${product.url}${org.base}/settings?tab=members`, org.admin);
    const row = admin.getByRole("row", { name: person.email });
    await row.waitFor();
    await inspect(admin, "members");
    await press(row, "Tokens");
    await see(admin, "in all their organizations");
    await inspect(admin, "member-tokens");
    await press(admin, "Revoke");
    await press(admin.getByRole("dialog", { name: "Revoke this token?" }), "Revoke");
    await admin.getByText("Revoked", { exact: true }).waitFor();
    expect(await token.code("GET", org.base)).toBe("not_found");

    await remove(org, person);
    await inviteBack(org, person, "approver");
    const page = await open(product.url, person);
    await see(page, `Sign in again to open ${org.name}`);
    await inspect(page, "sign-in-again-after-removal");
    await page.getByRole("link", { name: "Sign in again" }).click();
    await fill(page, { Email: person.email, Password: PASSWORD });
    await press(page, "Sign in");
    await page.waitForURL(`**${org.base}/approvals`);
  });
});

test("in a store of 0.1.0, the tokens that a returned member had before their removal end at the upgrade", async () => {
  const kept = (name) => readFileSync(join("test/releases/0.1.0", name));
  const store = await newStore("sqlite");
  writeFileSync(join(store.data, "countersign.db"), gunzipSync(kept("countersign.db.gz")));
  writeFileSync(join(store.data, "secret.key"), kept("secret.key"), { mode: 0o600 });
  const tokens = [
    ["before-for-one", "org_id", 1000, 401],
    ["before-for-all", "null", 1000, 404],
    ["after", "null", 3000, 200],
  ];
  for (const [secret, orgId, createdAt] of tokens)
    await store.sql(`insert into tokens (id, hash, scope, name, hint, org_id, user_id, created_at)
      select '${secret}', '${hash("sha256", secret)}', 'use', '', '', ${orgId}, user_id, ${createdAt} from members`);
  await store.sql(`insert into log (org_id, at, kind, action, actor, subject, outcome, detail)
    select org_id, 2000, 'change', 'member.remove', '{"kind":"system","name":""}', '${EMAIL}', 'done', '{}' from members`);
  await store.sql(`update connections set approvers = '["usr_removed"]'`);
  const server = await serve(store, FOR_EVER);
  onTestFinished(() => server.stop().then(store.remove));

  for (const [secret, , , status] of tokens)
    expect((await withToken(server, secret).request("GET", "/orgs/acme")).status, secret).toBe(status);
  const admin = await signIn(server, EMAIL);
  expect((await admin.get("/orgs/acme/connections/finance")).approvers).toEqual([]);
  const { items } = await admin.get(`/orgs/acme/members/${(await admin.get("/me")).userId}/tokens`);
  expect(items).toContainEqual(expect.objectContaining({ agent: "clerk", state: "active" }));
});
