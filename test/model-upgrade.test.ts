// A model setting of the first release that points at OpenAI moves to the provider `openai`, with its key.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { keptFile, releasedStore, storeWithKeyOf } from "./releases/kept.ts";
import { startSystems } from "./releases/systems.ts";
import { EMAIL } from "./releases/views.ts";
import { signIn } from "./support/client.ts";
import { MODEL_KEY, startModel } from "./support/model.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, serve } from "./support/product.ts";
import { scratchFolder } from "./support/programs.ts";

const PATH = "/orgs/acme/model";
const OPENAI = "https://api.openai.com/v1";

async function adminOf(store) {
  const server = await serve(store);
  onTestFinished(() => server.stop("SIGKILL"));
  return signIn(server, EMAIL);
}

async function released(engine) {
  const systems = await startSystems();
  onTestFinished(systems.stop);
  return releasedStore(engine, systems.url);
}

/** The row that the release would have stored. A copy of its store has the same keyring, and so can seal the key. */
async function releasedRow(engine) {
  const store = await released(engine);
  await (await adminOf(store)).ok("PUT", PATH, { provider: "openai", model: "gpt-5.6", key: MODEL_KEY });
  const [{ org_id, sealed_key }] = await store.sql("select * from models");
  return [org_id, "openai_compatible", OPENAI, "gpt-5.6", sealed_key];
}

const insert = (store, row) => store.sql(`insert into models values ('${row.join("', '")}')`);

async function expectMoved(store) {
  const admin = await adminOf(store);
  expect((await admin.get(PATH)).setting).toEqual({
    provider: "openai",
    address: OPENAI,
    model: "gpt-5.6",
    hasKey: true,
  });
  const model = await startModel("openai");
  await store.sql(`update models set address = '${model.setting.address}'`);
  await admin.post(`${PATH}/test`);
  expect(model.server.received).toMatchObject([
    { url: "/v1/responses", headers: { authorization: `Bearer ${MODEL_KEY}` } },
  ]);
}

test.for(ENGINES)("in a store on %s, and in its restored backup", async (engine) => {
  const row = await releasedRow(engine);
  const store = await released(engine);
  await insert(store, row);
  await expectMoved(store);

  const folder = scratchFolder("model-upgrade");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const backup = String(gunzipSync(readFileSync(keptFile(`${engine}.backup.gz`))))
    .replace(/^\{"table":"models".*\n/m, (header) => `${header}${JSON.stringify(row)}\n`)
    .replace(/(?<=^\{"rows":)\d+/m, (rows) => String(Number(rows) + 1));
  writeFileSync(join(folder, "backup.gz"), gzipSync(backup));
  const restored = await storeWithKeyOf(engine);
  expect(await countersign(["restore", join(folder, "backup.gz")], restored)).toMatchObject({ code: 0 });
  await expectMoved(restored);
});

test.for([
  ["openai_compatible", "https://eu.api.openai.com/v1", "openai"],
  ["openai_compatible", "https://gateway.example.test/eu.api.openai.com/v1", "openai_compatible"],
  ["anthropic", OPENAI, "anthropic"],
])("%s at %s becomes %s", async ([provider, address, expected]) => {
  const store = await released("sqlite");
  await store.sql(`insert into models select id, '${provider}', '${address}', 'm', null from organizations`);
  expect((await (await adminOf(store)).get(PATH)).setting).toMatchObject({ provider: expected, address });
});
