// The official MCP conformance suite. It sends no token and calls tools of fixed names, so it reaches the product through
// a relay that adds a token and gives two of those names to operations.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { freePort, scratchFolder } from "./support/programs.ts";

const SUITE = createRequire(import.meta.url).resolve("@modelcontextprotocol/conformance/dist/index.js");

/** The second is called without its id, and so is refused. */
const STAND_FOR = { test_simple_text: "finance__listInvoices", test_error_handling: "finance__getInvoice" };
const renamed = (said) => said.replace(/test_\w+/, (name) => STAND_FOR[name] ?? name);

const IN_BOTH = ["dns-rebinding-protection", "tools-call-error", "tools-call-simple-text", "tools-list"];
const APPLY = {
  "2025-11-25": [...IN_BOTH, "ping", "server-initialize"],
  "2026-07-28": [...IN_BOTH, "caching", "http-header-validation", "server-sse-multiple-streams", "server-stateless"],
};
/** Checks within those scenarios that need a feature which the server does not declare. */
const NOT_OFFERED = [
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
  "sep-2575-http-server-no-independent-requests-on-stream",
  "sep-2575-missing-capability-http-400",
  "sep-2575-server-no-log-without-loglevel",
  "sep-2575-server-rejects-undeclared-capability",
];

const env = {};
let token = "";
const relay = createServer(async (incoming, outgoing) => {
  const body = renamed(await text(incoming));
  const headers = { ...incoming.headers, "content-length": Buffer.byteLength(body) };
  if (incoming.url === "/mcp") headers.authorization = `Bearer ${token}`;
  if (headers["mcp-name"]) headers["mcp-name"] = renamed(headers["mcp-name"]);
  request(product.url + incoming.url, { method: incoming.method, headers }, (answer) => {
    outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
    answer.pipe(outgoing);
  })
    .on("error", () => outgoing.destroy())
    .end(body);
});
beforeAll(async () => {
  await once(relay.listen(0, "127.0.0.1"), "listening");
  env.COUNTERSIGN_PUBLIC_URL = `http://127.0.0.1:${relay.address().port}`;
});
afterAll(() => relay.close().closeAllConnections());
const product = sharedProduct("sqlite", env);

/** Each scenario's checks, by its name. */
async function conformance(args, onOutput = () => {}) {
  const folder = scratchFolder("conformance");
  const suite = spawn(process.execPath, [SUITE, ...args, "--output-dir", folder], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(() => {
    suite.kill();
    rmSync(folder, { recursive: true });
  });
  suite.stdout.setEncoding("utf8").on("data", onOutput);
  await once(suite, "close");
  return Object.fromEntries(
    readdirSync(folder).map((name) => [
      name.replace(/^(authorization-)?server-|-\d{4}-\d\d-\d\dT.*/g, ""),
      JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
    ]),
  );
}
const having = (checks, ...statuses) => checks.filter(({ status }) => statuses.includes(status));

test.each(Object.keys(APPLY))(
  "/mcp passes the scenarios of %s that apply, and the docs name the others",
  async (revision) => {
    const org = await working(product);
    await org.admin.post(`${org.finance}/operations/listInvoices/enable`);
    await org.goLive("members", ["finance"]);
    ({ token } = await org.token("use"));
    const results = await conformance(["server", "--url", `${product.publicUrl}/mcp`, "--requirements", revision]);

    for (const name of APPLY[revision]) {
      const faults = having(results[name], "FAILURE", "WARNING").filter(({ id }) => !NOT_OFFERED.includes(id));
      expect(faults, name).toEqual([]);
      expect(having(results[name], "SUCCESS").length, name).toBeGreaterThan(0);
    }
    expect(having(Object.values(results).flat(), "FAILURE").filter(({ id }) => id === "wire-schema-valid")).toEqual([]);

    const docs = readFileSync("docs/reference/testing.md", "utf8").split("## MCP conformance")[1];
    const named = [...docs.matchAll(/`([a-z][a-z\d-]*)(\*?)`/g)];
    const isNamed = (name) => named.some(([, start, star]) => (star ? name.startsWith(start) : name === start));
    expect([...Object.keys(results), ...NOT_OFFERED].filter((name) => !isNamed(name))).toEqual([]);
  },
);

test("signing in passes the authorization server scenarios", async () => {
  const registration = await fetch(`${product.url}/oauth/register`, {
    method: "POST",
    body: JSON.stringify({ redirect_uris: ["http://127.0.0.1/callback"] }),
  });
  const { client_id: clientId } = await registration.json();
  const options = [
    "--client-id",
    clientId,
    "--port",
    String(await freePort()),
    "--resource",
    `${product.publicUrl}/mcp`,
  ];
  const results = await conformance(["authorization", "--url", product.publicUrl, ...options], async (printed) => {
    const query = /\/oauth\/authorize\?(\S+)/.exec(printed)?.[1];
    if (query) await fetch((await product.admin.post("/consent/allow", { query })).url);
  });
  expect(Object.keys(results).toSorted()).toEqual([
    "authorization-code-grant",
    "authorization-server-metadata-endpoint",
  ]);
  expect(
    Object.values(results)
      .flat()
      .filter(({ status }) => status !== "SUCCESS"),
  ).toEqual([]);
});
