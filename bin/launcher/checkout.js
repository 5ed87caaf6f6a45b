// In a checkout, installs and builds whatever is missing or stale. An installed package has no sources and needs neither.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program of the checkout or the PATH, and ends this process if it fails. */
export function runTool(command, args, stdio = "inherit") {
  const PATH = `${join(root, "node_modules", ".bin")}${delimiter}${process.env.PATH}`;
  const shell = process.platform === "win32";
  const { status, error } = spawnSync(command, args, { cwd: root, stdio, shell, env: { ...process.env, PATH } });
  if (error) console.error(`Could not run ${command}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

// Standard input may be a password and standard output an MCP stream, so set-up touches neither.
const runAside = (command, args) => runTool(command, args, ["ignore", 2, 2]);

function whenChanged(files, stampPath, work) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(readFileSync(join(root, file)));
  const digest = hash.digest("hex");
  const stamp = join(root, stampPath);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  work();
  writeFileSync(stamp, digest);
}

function sourceFiles() {
  return ["src", "examples", "console"]
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith(".test.ts"))
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .sort();
}

export function install() {
  whenChanged(["package-lock.json"], "node_modules/.countersign-installed", () => {
    console.error("Installing dependencies…");
    // The flags undo what a surrounding `npm install --global` or `npm pack --dry-run` passes down.
    const local = ["--global=false", "--dry-run=false", "--prefix", "."];
    runAside("npm", [
      "ci",
      ...local,
      "--include=dev",
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--loglevel=error",
    ]);
  });
}

export function build() {
  whenChanged(["package-lock.json", "vite.config.ts", ...sourceFiles()], "dist/.built", () => {
    console.error("Building…");
    rmSync(join(root, "dist"), { recursive: true, force: true });
    runAside("vite", ["build", "--logLevel", "warn"]);
    runAside("vite", ["build", "console", "--logLevel", "warn"]);
  });
}

/** Names the checkout that a parent process has prepared. Tests start hundreds of commands, which need not check again. */
const PREPARED = "PREPARED_BY_COUNTERSIGN";

export function prepareCheckout() {
  if (process.env[PREPARED] === root || !existsSync(join(root, "src"))) return;
  install();
  build();
  process.env[PREPARED] = root;
}
