// Against a real CouchDB on loopback, which has no description and no update check. It gives a record's revision in ETag.
import { realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callTool, mcpClient } from "../support/mcp.ts";
import { newOrganization } from "../support/organization.ts";
import { sharedProduct } from "../support/product.ts";
import { freePort, scratchFolder, serverProgram } from "../support/programs.ts";
import { runServer } from "./run-server.ts";

const PASSWORD = "the-couchdb-password";
const product = sharedProduct("sqlite");

const settings = (folder, port) => `
[couchdb]
single_node = true
database_dir = ${folder}
view_index_dir = ${folder}
[chttpd]
bind_address = 127.0.0.1
port = ${port}
[admins]
books = ${PASSWORD}
[log]
level = critical
`;

async function startCouchDb() {
  const program = serverProgram("couchdb", "3.3.1");
  const [cwd, port] = [scratchFolder("couchdb"), await freePort()];
  writeFileSync(join(cwd, "local.ini"), settings(cwd, port));
  // Without a node name, Erlang starts no port mapper and listens on no port of its own.
  writeFileSync(join(cwd, "vm.args"), "-noshell -noinput");
  const env = {
    ...{ PATH: "/usr/bin:/bin", HOME: cwd, COUCHDB_ARGS_FILE: join(cwd, "vm.args") },
    COUCHDB_INI_FILES: `${join(dirname(realpathSync(program)), "../etc/default.ini")} ${join(cwd, "local.ini")}`,
  };
  const url = `http://127.0.0.1:${port}`;
  onTestFinished(await runServer(program, [], { cwd, env }, `${url}/_up`));
  const headers = { authorization: `Basic ${btoa(`books:${PASSWORD}`)}` };
  const api = async (method, path) => (await fetch(url + path, { method, headers })).json();
  await api("PUT", "/invoices");
  return { url, api };
}

test("an agent finds its new record by Location, and changes it with the ETag of a read", async () => {
  const couch = await startCouchDb();
  const org = await newOrganization(product);
  const credential = { type: "basic", username: "books", password: PASSWORD };
  await org.admin.post(`${org.base}/connections`, { name: "books", kind: "api", address: couch.url, credential });
  const operations = `${org.base}/connections/books/operations`;
  const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
  const requestBody = { content: { "application/json": { schema: { type: "object" } } } };
  async function enable(name, fields, input) {
    await org.admin.ok("PUT", `${operations}/${name}`, fields);
    const proof = await org.admin.post(`${operations}/${name}/enable`, { input });
    return proof.writeId ? (await org.approve(proof)).body : proof;
  }
  const first = await enable("create", { method: "POST", path: "/invoices", requestBody }, { body: { _id: "proof" } });
  await enable("get", { method: "GET", path: "/invoices/{id}", parameters: [id] }, { id: "proof" });
  await enable(
    "replace",
    { method: "PUT", path: "/invoices/{id}", parameters: [id, { name: "If-Match", in: "header" }], requestBody },
    { id: "proof", "If-Match": first.output.rev, body: {} },
  );
  await org.goLive("clerk", ["books"]);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);

  const write = await callTool(client, "books__create", { body: { supplier: "Müller", paid: false } });
  expect([write.status, (await couch.api("GET", "/invoices")).doc_count]).toEqual(["pending", 1]);
  await org.approve(write);
  const { headers } = await org.write(write);
  const record = { id: headers.location.split("/").at(-1) };
  const read = await callTool(client, "books__get", record);
  expect(read.output).toMatchObject({ supplier: "Müller", paid: false });

  const replace = async (body) =>
    (await org.approve(await callTool(client, "books__replace", { ...record, "If-Match": read.headers.etag, body })))
      .body;
  expect(await replace({ paid: true })).toMatchObject({ status: "sent" });
  expect(await replace({ paid: "twice" })).toMatchObject({ status: "failed", error: { data: { cause: "conflict" } } });
  expect(await couch.api("GET", `/invoices/${record.id}`)).toMatchObject({ paid: true });
});
