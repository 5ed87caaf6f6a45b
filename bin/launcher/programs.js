// Programs that the tests need, from the PATH, or else from Debian's or conda-forge's packages.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cacheDirectory, fromCondaForge } from "./node.js";

export const isRoot = process.getuid?.() === 0;

// PostgreSQL and Gitea then run as another user, to whom root's own cache is closed.
export const serverCache = isRoot ? "/var/cache/countersign" : cacheDirectory;

const pathFolders = () => process.env.PATH.split(delimiter);

export const onPath = (name) =>
  pathFolders()
    .map((folder) => join(folder, name))
    .find(existsSync);

function fromDebian(name) {
  if (!onPath("apt-get")) return;
  const apt = [...(isRoot ? [] : ["sudo", "--non-interactive"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get"];
  for (const task of [["update"], ["install", "--yes", "--no-install-recommends", name]]) {
    spawnSync(apt[0], [...apt.slice(1), "-qq", ...task], { stdio: ["ignore", "ignore", "inherit"] });
  }
}

/** The headless shell is Chromium without its windows, and is quicker to install and to run. */
export function debianChromium() {
  const installed = () =>
    ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"].map(onPath).find(Boolean);
  for (const name of ["chromium-headless-shell", "chromium"]) if (!installed()) fromDebian(name);
  return installed();
}

export function findPgBouncer() {
  const installed = () => onPath("pgbouncer") ?? ["/usr/sbin/pgbouncer"].find(existsSync);
  return installed() ?? fromDebian("pgbouncer") ?? installed();
}

/** Returns the folder that holds `initdb` and `postgres`. */
export function findPostgres() {
  const debians = "/usr/lib/postgresql";
  const versions = () => (existsSync(debians) ? readdirSync(debians) : []);
  const installed = () =>
    [...versions().map((version) => join(debians, version, "bin")), ...pathFolders()].find((folder) =>
      ["initdb", "postgres"].every((name) => existsSync(join(folder, name))),
    );
  return installed() ?? fromCondaForge("postgresql", serverCache) ?? fromDebian("postgresql") ?? installed();
}
