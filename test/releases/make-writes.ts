// `node test/releases/make-writes.ts CHECKOUT` has the release that is built in CHECKOUT leave writes in every state in a
// store on each engine, and keeps both stores, a backup of each and an export. Never edit what it made:
// test/upgrade.test.ts opens them.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { PASSWORD, signIn, withToken } from "../support/client.ts";
import { newPostgres } from "../support/postgres-server.ts";
import { listening, run } from "../support/processes.ts";
import { postgresPrograms, scratchFolder } from "../support/programs.ts";
import { SEVDESK_TOKEN } from "../support/sevdesk-books.ts";
import { BOOKING, PRIVATE, paymentOf, startSystems } from "./systems.ts";
import { EMAIL, FOR_EVER } from "./views.ts";

const checkout = resolve(process.argv[2]);
const bin = join(checkout, "bin/countersign.js");
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const folder = join(import.meta.dirname, version, "writes");
mkdirSync(folder, { recursive: true });
const keep = (name, contents) => writeFileSync(join(folder, name), gzipSync(contents), { flag: "wx" });

async function command(args, options) {
  const { code, stderr } = await run(process.execPath, [bin, ...args], options);
  if (code !== 0) throw new Error(stderr);
}

async function leaveWrites(server, systems) {
  const admin = await signIn(server, EMAIL);
  const post = (path, body) => admin.post(`/orgs/acme/${path}`, body);
  const put = (path, body) => admin.ok("PUT", `/orgs/acme/${path}`, body);
  const approve = ({ writeId, digest }, status = 201) => {
    systems.status = status;
    return post(`writes/${writeId}/approve`, { digest });
  };
  const proof = { input: { body: { amount: 1, memo: `${PRIVATE} in a proof` } }, class: "medium" };
  // With no probes, an opened copy calls no system by itself.
  const connect = (name, kind, address, token) =>
    post("connections", { name, kind, address, credential: { type: "bearer", token }, probeMinutes: null });
  for (const name of ["finance", "payroll"]) {
    await connect(name, "api", systems.url, "the-finance-key-4f9a");
    await post(`connections/${name}/discover`);
    await approve(await post(`connections/${name}/operations/pay/enable`, proof));
  }
  await post("connections/finance/operations/getInvoice/enable", { input: { id: "INV-1" } });
  await connect("books", "sevdesk", `${systems.url}/api/v1`, SEVDESK_TOKEN);
  await post("connections/books/turn-on", { operations: ["bookVoucher"] });
  await put("agents/clerk", { resources: ["finance", "payroll", "books"] });
  await post("agents/clerk/activate", { version: 1 });
  const { token } = await post("agents/clerk/tokens");
  const call = (operation, input) => withToken(server, token).post("/orgs/acme/calls", { operation, input });
  const pay = (name) => call("finance.pay", paymentOf(name));

  const writes = {
    sent: await approve(await pay("sent")),
    failed: await approve(await pay("failed"), 422),
    unknown: await approve(await pay("unknown"), 500),
    settled: await approve(await pay("settled"), 500),
    retried: await approve(await pay("retried"), 500),
    refused: await pay("refused"),
    custom: await pay("custom"),
    payroll: await call("payroll.pay", paymentOf("payroll")),
    builtIn: await call("books.bookVoucher", { operationId: "builtIn", ...BOOKING }),
    proof: await post("connections/finance/operations/deleteInvoice/enable", { input: { id: PRIVATE } }),
  };
  await post(`writes/${writes.settled.writeId}/settle`, { outcome: "sent", reason: "It is on the statement" });
  await post(`writes/${writes.retried.writeId}/settle`, { outcome: "failed", reason: "It is not on the statement" });
  await approve(await post(`writes/${writes.retried.writeId}/requeue`));
  await post(`writes/${writes.refused.writeId}/refuse`, { reason: "Paid already" });
  await put("policy", { name: "Routine writes", classes: ["medium"], delaySeconds: 3600 });
  writes.delayed = await pay("delayed");
  for (const [name, { writeId }] of Object.entries(writes))
    writes[name] = await admin.get(`/orgs/acme/writes/${writeId}`);
  return { token, adminToken: (await admin.post("/tokens", { scope: "admin", org: "acme" })).token, writes };
}

async function exportOf(server, adminToken) {
  const files = scratchFolder("export");
  await command(["export", files, "--url", server.url, "--org", "acme"], { env: { COUNTERSIGN_TOKEN: adminToken } });
  const read = globSync("**/*.*", { cwd: files }).map((file) => [file, readFileSync(join(files, file), "utf8")]);
  rmSync(files, { recursive: true });
  return Object.fromEntries(read);
}

async function fill(engine, place) {
  const key = randomBytes(32).toString("base64");
  const env = { ...place, ...FOR_EVER, COUNTERSIGN_SECRET_KEY: key };
  await command(["user", "add", "--email", EMAIL, "--org", "acme", "--role", "admin"], { env, input: PASSWORD });
  const systems = await startSystems();
  const server = await listening(process.execPath, [bin, "serve", "--port", "0"], { env });
  try {
    const { adminToken, ...left } = await leaveWrites(server, systems);
    const exported = await exportOf(server, adminToken);
    keep(`${engine}.json.gz`, JSON.stringify({ key, address: systems.url, ...left, exported }));
  } finally {
    await Promise.all([server.stop(), systems.stop()]);
  }
  await command(["backup", join(folder, `${engine}.backup.gz`)], { env });
}

const data = scratchFolder("release");
await fill("sqlite", { COUNTERSIGN_DATA: data });
keep("sqlite.db.gz", readFileSync(join(data, "countersign.db")));
rmSync(data, { recursive: true });

const postgres = await newPostgres();
await postgres.start();
try {
  const url = `${postgres.url}/postgres`;
  await fill("postgres", { COUNTERSIGN_DATABASE_URL: url });
  keep("postgres.sql.gz", execFileSync(join(postgresPrograms(), "pg_dump"), ["--inserts", "--no-owner", url]));
} finally {
  await postgres.remove();
}
