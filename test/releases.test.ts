// What users stored with a release opens, whole, in every later one.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { EMAIL, FOR_EVER, LOG } from "./releases/views.ts";
import { signIn, withToken } from "./support/client.ts";
import { countersign } from "./support/processes.ts";
import { newStore, serve } from "./support/product.ts";

const releases = globSync("test/releases/*/secret.key").map((path) => basename(dirname(path)));

/** Advice is worked out when it is shown, and is not stored. These are a release's words, and ours for the same advice. */
const REWORDED = [
  ["to do without", "to work without"],
  ["If the system puts it right instead, this clears", "If the system is fixed instead, the break clears"],
];

test("the first release's data directory is kept", () => expect(releases).toContain("0.1.0"));

test.each(releases)("a data directory of %s shows all that it showed, and goes on working", async (release) => {
  const kept = (name) => readFileSync(join("test/releases", release, name));
  const store = await newStore("sqlite");
  writeFileSync(join(store.data, "countersign.db"), gunzipSync(kept("countersign.db.gz")));
  writeFileSync(join(store.data, "secret.key"), kept("secret.key"), { mode: 0o600 });
  const server = await serve(store, FOR_EVER);
  onTestFinished(() => server.stop().then(store.remove));
  const then = REWORDED.reduce((text, words) => text.replaceAll(...words), String(gunzipSync(kept("shown.json.gz"))));
  const { token, views } = JSON.parse(then.replaceAll(`${JSON.parse(then).url}/`, `${server.url}/`));

  const admin = await signIn(server, EMAIL);
  const { [LOG]: log, ...others } = views;
  for (const [path, view] of Object.entries(others))
    expect(await admin.get(`/orgs/acme/${path}`), path).toMatchObject(view);
  // The log goes on as soon as the server does, with the probes that are due.
  expect(await admin.get(`/orgs/acme/${LOG}&cursor=${log.items[0].id + 1}`)).toMatchObject(log);
  expect((await countersign(["log", "verify"], { env: store.env })).code).toBe(0);

  const { output } = await withToken(server, token).post("/orgs/acme/runs", {
    code: `const body = { invoice: "INV-4471", message: "Refused" };
      const { status } = await api.finance.registerSupplierQuery({ body, operationId: "Refused" });
      return [status, (await kb.contracts.search({ query: "Zahlungen" })).passages.length]`,
  });
  expect(output).toEqual(["refused", 1]);
  // Editing a connection opens its credential.
  expect((await admin.ok("PATCH", "/orgs/acme/connections/finance", { accessLevel: "write" })).credential.type).toBe(
    "bearer",
  );
});
