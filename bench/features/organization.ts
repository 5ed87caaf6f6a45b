// Fills an organization with `times` the usual number of everything.
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { BIN } from "../../test/support/processes.ts";
import { leanClient, toolCaller } from "../clients.ts";
import { ENABLE_UNPROVED, lastEntryAgain, startCountersign } from "../countersign.ts";
import { inDatabase } from "../databases.ts";
import { description, inTurn, some, startSystems, tables } from "./systems.ts";

export const BASE = "/orgs/bench";

/** A function that makes `reads` reads, and uses fields of each. */
export const functionOf = (reads, first = 0) => ({
  source: `/** Compares records. */
export default async function (input: { id: string }) {
  const found = [];
  ${some(reads, (n) => `const r${n} = await api.erp.get${first + n}(input);\n  if (r${n}.field1 !== r${n}.party.field2) found.push({ due: r${n}.due, name: r${n}.field3 });`).join("\n  ")}
  return { found, count: found.length };
}`,
  tests: [{ name: "One record", input: { id: "1" } }],
});

/** A script whose stages each call a function with an output of the stage before. */
export const scriptOf = (stages, first = 0) => ({
  stages: some(stages, (n) => ({
    name: `step${n}`,
    call: `functions.check${first + n}`,
    input: { id: n === 0 ? "{{input.id}}" : `after-{{step${n - 1}.count}}` },
  })),
  tests: [{ name: "One record", input: { id: "1" } }],
});

async function addConnections({ post, sql, systems, database, times }) {
  const { origin, pathname } = new URL(database.url.replace("postgres:", "http:"));
  await inDatabase(database.url, tables(30 * times));
  const credential = { type: "bearer", token: "the-key-of-the-records" };
  const kinds = {
    api: { kind: "api", address: systems.url, credential },
    mcp: { kind: "mcp", address: `${systems.url}/mcp`, credential },
    postgres: {
      kind: "postgres",
      address: origin.replace("http:", "postgres:") + pathname,
      credential: { type: "basic", username: "postgres", password: "not-asked-for" },
    },
  };
  async function connect(name, kind, source) {
    await post("/connections", { name, ...kinds[kind] });
    return post(`/connections/${name}/discover`, source);
  }
  await connect("erp", "api");
  await connect("tools", "mcp");
  await connect("books", "postgres");
  await inTurn(5 * times, (n) => connect(`branch${n}`, "api", { document: description(5) }));
  await sql(ENABLE_UNPROVED);
  return connect;
}

async function addResources({ publish, post, product, times }) {
  await inTurn(15 * times, (n) => publish(`/functions/check${n}`, functionOf(2, n % (5 * times))));
  await inTurn(2 * times, (n) => publish(`/functions/remind${n}`, functionOf(1, 8 * times + n)));
  await inTurn(3 * times, (n) => publish(`/scripts/routine${n}`, scriptOf(4, n)));
  await publish("/functions/long", functionOf(5 * times, 10 * times));
  await publish("/scripts/long", scriptOf(8 * times));
  const narrow = { properties: { body: { required: ["field1"], properties: { field1: { maxLength: 20 } } } } };
  const share = (n) => [
    ...some(15, (k) => `erp.get${10 * times + n * 5 + k}`),
    ...some(5, (k) => ({ name: `erp.put${n * 5 + k}`, narrow })),
    ...some(5, (k) => `functions.check${n + k}`),
  ];
  await inTurn(10 * times, (n) => product.goLive(`agent${n}`, share(n)));
  await inTurn(5 * times, (n) => product.goLive("edited", share(n)));
  await product.goLive("large", []);
  await product.goLive("broad", ["erp", ...some(15 * times, (n) => `functions.check${n}`)]);
  const tokens = await inTurn(10 * times, (n) => post("/agents/broad/tokens", { name: `Client ${n}` }));
  return tokens[0].token;
}

async function addPeople({ post, sql, product, systems, times }) {
  // Through the store, because hashing each person's password would take most of the benchmark's time.
  const people = some(20 * times, (n) => `('usr_${n}', 'Person ${n}', 'person${n}@example.test')`);
  await sql(`with people (id, name, email) as (values ${people})
    insert into users (id, name, email, email_verified, two_factor_enabled, created_at, updated_at)
    select people.*, email_verified, two_factor_enabled, created_at, updated_at from people, users;
    insert into members (org_id, user_id, role, created_at)
    select org_id, id, 'writer', members.created_at from members, users where id <> user_id`);
  await inTurn(5 * times, (n) => post("/invitations", { email: `invited${n}@example.test`, role: "approver" }));
  await inTurn(2 * times, (n) => post("/channels", { name: `Hook ${n}`, kind: "webhook", url: systems.url }));
  const tokens = await inTurn(5 * times, () => product.admin.post("/tokens", { scope: "admin", org: "bench" }));
  return tokens[0].token;
}

/** `newStore` gives an empty PostgreSQL database, or nothing for SQLite. */
export async function filledOrganization(system, times, newDatabase, newStore) {
  const [database, store] = [await newDatabase(), await newStore()];
  const systems = await startSystems(times);
  const env = { ...store?.env };
  const command = (data) => {
    env.COUNTERSIGN_DATA = data;
    return [BIN, "serve", "--port", "0"];
  };
  const product = await startCountersign(system.url, command, env);
  const send = (method) => (path, body) => product.admin.ok(method, BASE + path, body);
  const [get, put, patch, post] = ["GET", "PUT", "PATCH", "POST"].map(send);
  async function sql(statement) {
    if (store) return inDatabase(store.url, statement);
    using file = new DatabaseSync(join(env.COUNTERSIGN_DATA, "countersign.db"), { timeout: 5000 });
    file.exec(statement);
  }
  async function publish(path, body) {
    const { version } = await put(path, body);
    await post(`${path}/test`, {});
    return post(`${path}/activate`, { version });
  }
  const org = { times, product, systems, database, newDatabase, newStore, env, get, put, patch, post, sql, publish };
  try {
    const connect = await addConnections(org);
    const [agentToken, adminToken] = [await addResources(org), await addPeople(org)];
    // Each of these operations is proved, and then loses a field that functions read.
    for (const n of some(2 * times, (k) => 8 * times + k)) {
      await post(`/connections/erp/operations/get${n}/enable`, { input: { id: "1" } });
      systems.changed.add(`/records${n}/1`);
      await post(`/connections/erp/operations/get${n}/preview`, { input: { id: "1" } });
    }
    await post(`/connections/erp/operations/get${99 * times}/preview`, { input: { id: "wide" } });
    const bystander = await leanClient("2025-11-25")(product);
    await bystander.read();
    await sql(lastEntryAgain(5000 * times));
    // PostgreSQL would do this by itself within a minute. Until then, it plans as if the log were nearly empty.
    if (store) await sql("analyze log");
    while ((await get("/monitor/overview")).behind);
    const agent = await toolCaller({ url: product.url, token: agentToken });
    const assistant = await toolCaller({ url: product.url, token: adminToken, path: "/mcp/admin" });
    const stop = () =>
      Promise.all([agent, assistant, bystander].map(({ close }) => close()))
        .then(product.stop)
        .then(systems.stop);
    return { ...org, connect, agentToken, adminToken, agent, assistant, bystander, stop };
  } catch (error) {
    await product.stop().then(systems.stop);
    throw error;
  }
}
