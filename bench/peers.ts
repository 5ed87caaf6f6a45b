import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** Installs a package once, outside the project, and gives the `node_modules` that holds it. */
export function installed(specifier) {
  const folder = join(tmpdir(), "countersign-bench", specifier.replace(/\W+/g, "-"));
  const stamp = join(folder, "installed");
  if (!existsSync(stamp)) {
    console.log(`Installing ${specifier} into ${folder}`);
    mkdirSync(folder, { recursive: true });
    const flags = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", ["install", ...flags, specifier], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
    writeFileSync(stamp, "");
  }
  return join(folder, "node_modules");
}

const START_SECONDS = 60;

/** Asks until a peer that is starting answers. */
export async function onceUp(child, ask) {
  for (
    const deadline = Date.now() + START_SECONDS * 1000;
    child.exitCode === null && Date.now() < deadline;
    await setTimeout(10)
  ) {
    const answer = await ask().catch(() => undefined);
    if (answer) return answer;
  }
  child.kill("SIGKILL");
  throw new Error(`${child.spawnfile} did not start.`);
}
