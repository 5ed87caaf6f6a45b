// Replacing one part of a credential erases no other, and a database on another machine is verified by default.
import { expect, inject, test } from "vitest";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { newDatabase } from "./support/database.ts";
import { connected, newOrganization } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";

const product = warmProduct("sqlite");
const open = sharedBrowser();

async function withDatabase(fields) {
  const [org, db] = [await newOrganization(product), await newDatabase()];
  await org.admin.post(`${org.base}/connections`, { name: "books", ...db.connection, ...fields });
  return { ...org, db, books: `${org.base}/connections/books` };
}

/** The headers of one real call after an edit. */
async function headersAfter(org, edit) {
  await org.admin.ok("PATCH", org.finance, edit);
  await org.admin.post(`${org.finance}/operations/getInvoice/enable`, { input: { id: "1" } });
  return org.system.received.at(-1).headers;
}

test("a database keeps the half of its login that an edit leaves out", async () => {
  const { admin, db, books } = await withDatabase();
  const { address } = db.connection;
  const edits = [
    (password) => ({ credential: { type: "basic", password } }),
    (password) => ({ credential: { type: "basic", username: "", password } }),
    (password) => ({ address: `${address}?password=${password}` }),
  ];
  for (const [index, editTo] of edits.entries()) {
    await db.sql(`alter role :role password 'new-password-${index}'`);
    await admin.ok("PATCH", books, editTo(`new-password-${index}`));
    expect((await admin.post(`${books}/discover`)).account).toContain(db.role);
  }
  await admin.ok("PATCH", books, { address: address.replace("//", `//${db.role}@`) });
  expect((await admin.post(`${books}/discover`)).account).toContain(db.role);
});

test("one header is replaced and the other stays, but no stored secret follows to another origin", async () => {
  const headers = [
    { name: "x-api-key", value: "first-key-1111" },
    { name: "x-app-key", value: "second-key-2222" },
  ];
  const org = await connected(product, { type: "headers", headers });
  const credential = {
    type: "headers",
    headers: [{ name: "x-api-key", value: "third-key-3333" }, { name: "x-app-key" }],
  };
  expect(await headersAfter(org, { credential })).toMatchObject({
    "x-api-key": "third-key-3333",
    "x-app-key": "second-key-2222",
  });
  const refusalOf = async (edit) => (await org.admin.request("PATCH", org.finance, edit)).body.message;
  const { url: address } = await startSystem();
  expect(await refusalOf({ address, credential })).toContain("must be entered again");
  expect(await refusalOf({ address, credential: { type: "headers" } })).toContain("must be entered again");
  expect(await refusalOf({ credential: { type: "headers", headers: [{ name: "x-new" }] } })).toContain(
    "credential.headers",
  );
  expect(await refusalOf({ credential: { type: "bearer" } })).toContain("credential.token");
});

test("an OAuth client keeps its secret when its scope changes, and not when its token address does", async () => {
  const issuer = await startSystem();
  issuer.answer = (_request, response) => json(response, 200, { access_token: "an-access-token" });
  const type = "oauth2_client_credentials";
  const client = { type, tokenUrl: `${issuer.url}/token`, clientId: "books", clientSecret: "the-client-secret" };
  const org = await connected(product, { ...client, scope: "read" });
  const asked = () => {
    const { headers, body } = issuer.received.at(-1);
    return [atob(headers.authorization.slice("Basic ".length)), new URLSearchParams(body).get("scope")];
  };
  await headersAfter(org, { credential: { type, scope: "write" } });
  expect(asked()).toEqual(["books:the-client-secret", "write"]);
  await headersAfter(org, { credential: { type, clientSecret: "a-new-secret" } });
  expect(asked()).toEqual(["books:a-new-secret", "write"]);
  const moved = await org.admin.request("PATCH", org.finance, {
    credential: { type, tokenUrl: `${issuer.url}/other` },
  });
  expect(moved.body.message).toContain("clientSecret: must be entered again");

  const page = await open(`${product.url}${org.finance}`, org.admin);
  await press(page, "Replace credential");
  await fill(page, { Scope: "" });
  await press(page.getByRole("dialog"), "Save");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await headersAfter(org, {});
  expect(asked()).toEqual(["books:a-new-secret", null]);
});

test("TLS settings and a proxy that are given back as shown keep their secrets, and change nothing", async () => {
  const { ca, certificate, key } = inject("certificates");
  const org = await newOrganization(product);
  const { tls, proxy, loginVersion } = await org.admin.post(`${org.base}/connections`, {
    ...{ name: "books", kind: "api", address: "https://books.invalid" },
    ...{ tls: { ca, certificate, key }, proxy: "http://clerk:proxy-password@proxy.invalid:3128" },
  });
  const books = `${org.base}/connections/books`;
  expect((await org.admin.ok("PATCH", books, { tls, proxy })).loginVersion).toBe(loginVersion);
  const moved = await org.admin.request("PATCH", books, { address: "https://other.invalid", tls });
  expect(moved.body.message).toContain("entered again with its client certificate");
});

test("a new environment on another host is saved as verified, and an export says so", async () => {
  const { admin, base, books, db } = await withDatabase();
  const remote = { address: "postgres://db.invalid/books", credential: db.connection.credential };
  expect(await admin.ok("PATCH", books, { test: remote })).toMatchObject({
    tls: { mode: "prefer" },
    test: { tls: { mode: "verify-full" } },
  });
  expect((await admin.ok("PATCH", books, remote)).tls).toEqual({ mode: "verify-full" });
  const [exported] = (await admin.get(`${base}/configuration`)).configuration.connections;
  expect(exported.tls).toEqual({ mode: "verify-full" });
});

test("in the console, an unknown authority's error offers the CA field, and a password alone keeps the user name", async () => {
  const { admin, db, books } = await withDatabase({ tls: { mode: "verify-ca" } });
  const page = await open(`${product.url}${books}`, admin);
  await press(page, "Discover");
  await press(page, "Add its certificate authority");
  await fill(page, { "Certificate authority": inject("certificates").ca, Password: "a-wrong-password" });
  await inspect(page, "postgres-add-ca");
  await press(page.getByRole("dialog"), "Save");
  await see(page.getByRole("definition"), "Unchecked");
  await press(page, "Discover");
  await see(page.getByRole("alert"), "refused the login");
  await inspect(page, "postgres-refused");

  await press(page, "Replace credential");
  await fill(page, { Password: db.password });
  await press(page.getByRole("dialog"), "Save");
  await page.getByText("refused the login").first().waitFor({ state: "detached" });
  await press(page, "Discover");
  await see(page, `Role ${db.role}`);
});
