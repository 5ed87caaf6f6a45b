import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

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
