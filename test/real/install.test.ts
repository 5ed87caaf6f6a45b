// The ways in which people get the product, each under the Node that npm itself was started with.
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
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

async function installAndServe(name, source) {
  const home = join(scratch, name);
  mkdirSync(home);
  await must("npm", ["install", "--prefix", ".", "--no-audit", "--no-fund", source], home);
  const server = await listening(join(home, "node_modules", ".bin", "countersign"), ["serve", "--port", "0"], {
    cwd: home,
    env,
  });
  return [...(await consoleOf(server)), (await server.stop()).code];
}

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

test("the bin serves it when installed from npm pack", async () => {
  await must("npm", ["pack", "--pack-destination", scratch], clone);
  const archive = readdirSync(scratch).find((name) => name.endsWith(".tgz"));
  expect(await installAndServe("from-pack", join(scratch, archive))).toEqual([...SERVED, 0]);
});

test("the bin serves it when installed from a git URL", async () => {
  expect(await installAndServe("from-git", `git+${pathToFileURL(clone)}`)).toEqual([...SERVED, 0]);
});
