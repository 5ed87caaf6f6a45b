// The ways in which people get the product, each under the Node that npm itself was started with.
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { clientOf, PASSWORD, signIn } from "../support/client.ts";
import { docx, paragraph, pdf, textPage, xlsx } from "../support/documents.ts";
import { working } from "../support/organization.ts";
import { newPostgres } from "../support/postgres-server.ts";
import { listening, run } from "../support/processes.ts";
import { scratchFolder } from "../support/programs.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const scratch = scratchFolder("install");
const clone = join(scratch, "clone");
const env = { PATH: [dirname(process.env.npm_node_execpath ?? process.execPath), process.env.PATH].join(delimiter) };

async function must(command, args, cwd) {
  const { code, stdout, stderr } = await run(command, args, { cwd, env });
  if (code !== 0) throw new Error(`${command} ${args.join(" ")} failed:\n${stderr}`);
  return stdout;
}

async function consoleOf(server) {
  const page = await (await fetch(`${server.url}/sign-in`)).text();
  const script = await fetch(new URL(/<script[^>]* src="([^"]+)"/.exec(page)[1], server.url));
  return [script.status, script.headers.get("content-type"), server.printed.stdout.includes("/setup#")];
}
const SERVED = [200, expect.stringContaining("javascript"), true];

/** Installs the package into a new folder outside the checkout, where it can find none of the checkout's libraries. */
async function install(name, source) {
  const home = join(scratch, name);
  mkdirSync(home);
  await must("npm", ["install", "--prefix", ".", "--no-audit", "--no-fund", source], home);
  return home;
}

const serveFrom = (home, more) =>
  listening(join(home, "node_modules", ".bin", "countersign"), ["serve", "--port", "0"], {
    cwd: home,
    env: { ...env, NODE_PATH: "", ...more },
  });

async function serveAndStop(home) {
  const server = await serveFrom(home);
  return [...(await consoleOf(server)), (await server.stop()).code];
}

const mebibytesIn = async (home) => Number.parseInt(await must("du", ["-sk", "node_modules"], home), 10) / 1024;

// A repository of the working tree, so that what is not yet committed is tried too.
beforeAll(async () => {
  const files = (await must("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], root)).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), join(clone, file));
  await must("git", ["init", "--quiet"], clone);
  await must("git", ["add", "."], clone);
  await must(
    "git",
    ["-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "--quiet", "--no-gpg-sign", "-m", "Test"],
    clone,
  );
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test("npm start serves the console from a fresh clone", async () => {
  // npm does not pass a signal on through its shell, so the whole group gets it, as from a terminal.
  const server = await listening("npm", ["start", "--", "--port", "0"], { cwd: clone, env, detached: true });
  try {
    expect(await consoleOf(server)).toEqual(SERVED);
  } finally {
    process.kill(-server.pid, "SIGINT");
    await server.stop();
  }
  expect(await must("git", ["status", "--porcelain"], clone)).toBe("");
});

describe("installed from npm pack", () => {
  let home = "";
  beforeAll(async () => {
    await must("npm", ["pack", "--pack-destination", scratch], clone);
    const archive = readdirSync(scratch).find((name) => name.endsWith(".tgz"));
    home = await install("from-pack", join(scratch, archive));
  });

  test("the bin serves the console", async () => {
    expect(await serveAndStop(home)).toEqual([...SERVED, 0]);
  });

  test("killing the bin leaves no server behind", async () => {
    const server = await serveFrom(home);
    await server.stop("SIGKILL");
    await expect(fetch(server.url)).rejects.toThrow("fetch failed");
  });

  test("it takes less than 60 MiB", async () => {
    expect(await mebibytesIn(home)).toBeLessThan(60);
  });

  test("the licence of each bundled library ships with it", () => {
    const server = join(home, "node_modules/countersign/dist/server");
    const notices = readFileSync(join(server, "LICENSES.md"), "utf8");
    for (const name of ["@babel/parser", "hucre", "oauth4webapi", "pg", "zod"])
      expect(notices).toContain(`## ${name} - `);
    // The Apache licence is the same for every library, so one copy of its text serves them all.
    const withoutText = [...`${notices}## `.matchAll(/^## (\S+) - \S+ \((?!Apache).*\)\n+(?=## )/gm)];
    expect(readdirSync(join(server, "licenses"))).toEqual(expect.arrayContaining(withoutText.map(([, name]) => name)));
  });

  test("it can use each library that is loaded late or is not bundled", async () => {
    const postgres = await newPostgres();
    onTestFinished(postgres.remove);
    await postgres.start("--fsync=off");
    // A PostgreSQL store needs the driver and the job queue.
    const product = await serveFrom(home, {
      COUNTERSIGN_DATABASE_URL: `${postgres.url}/postgres`,
      COUNTERSIGN_SECRET_KEY: randomBytes(32).toString("base64"),
    });
    onTestFinished(() => product.stop("SIGKILL"));
    const [secret, email] = [/\/setup#(\S+)/.exec(product.printed.stdout)[1], "admin@example.test"];
    await clientOf(product).post("/setup", { secret, name: "Admin", email, password: PASSWORD, organization: "first" });
    product.admin = await signIn(product, email);
    const org = await working(product);
    const { admin, base, system } = org;

    // PDF, Word, HTML, Excel and CSV.
    await admin.post(`${base}/connections`, { name: "kb", kind: "knowledge" });
    const documents = {
      "a.pdf": pdf([textPage("The warranty lasts two years.")]),
      "b.docx": docx(paragraph("The warranty needs a receipt.")),
      "c.html": Buffer.from("<p>The warranty covers parts.</p>"),
      "d.xlsx": xlsx([{ name: "A", rows: [["The warranty is void."]] }]),
      "e.csv": Buffer.from("warranty;2"),
    };
    for (const [name, bytes] of Object.entries(documents))
      await admin.post(`${base}/connections/kb/documents`, { name, base64: bytes.toString("base64") });
    const search = await admin.post(`${base}/connections/kb/operations/search/enable`, {
      input: { query: "warranty" },
    });
    expect(search.output.passages.map(({ document }) => document).sort()).toEqual(Object.keys(documents));

    // SQL parsing.
    const credential = { type: "basic", username: "postgres", password: "" };
    const address = `${postgres.url.replace("postgres@", "")}/template1`;
    await admin.post(`${base}/connections`, { name: "books", kind: "postgres", address, credential });
    const query = { sql: "select :n::int + 1 as next", input: { n: 41 } };
    expect(JSON.stringify(await admin.post(`${base}/connections/books/query`, query))).toContain('"next":42');

    // Function analysis finds the call in the source, and the sandbox runs the function.
    await org.publish("functions/total", {
      source:
        "export default async function ({ id }: { id: string }) { return (await api.finance.getInvoice({ id })).total; }",
      tests: [{ input: { id: "INV-1" }, expected: 119 }],
    });
    await org.goLive("clerk", ["functions.total"]);
    expect(await org.run({ function: "total", input: { id: "A" } })).toMatchObject({ output: 119 });

    // OAuth.
    system.files["/token"] = { access_token: "the-issued-token" };
    const client = { type: "oauth2_client_credentials", tokenUrl: `${system.url}/token`, clientId: "countersign" };
    await admin.ok("PATCH", org.finance, { credential: client });
    await admin.post(`${org.finance}/operations/getInvoice/preview`, { input: { id: "A" } });
    expect(system.received.at(-1).headers.authorization).toBe("Bearer the-issued-token");
  });
});

test("the bin serves the console when installed from a git URL", async () => {
  const home = await install("from-git", `git+${pathToFileURL(clone)}`);
  expect(await serveAndStop(home)).toEqual([...SERVED, 0]);
  expect(await mebibytesIn(home)).toBeLessThan(60);
});

// This needs no Docker: it repeats the build stage's pruning, and copies what the last stage copies. It spoils the
// clone.
test("the files that the Dockerfile puts in an image serve the console", async () => {
  await must("node", ["bin/task.js", "build"], clone);
  await must("npm", ["prune", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"], clone);
  const image = join(scratch, "image");
  for (const [, path] of readFileSync(join(clone, "Dockerfile"), "utf8").matchAll(
    /(?<=^COPY --from=build.*) \/app\/(\S+)/gm,
  ))
    cpSync(join(clone, path), join(image, path), { recursive: true });
  const server = await listening("node", ["bin/countersign.js", "serve", "--port", "0"], { cwd: image, env });
  expect([...(await consoleOf(server)), (await server.stop()).code]).toEqual([...SERVED, 0]);
});
