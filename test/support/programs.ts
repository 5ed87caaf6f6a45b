// Finds the programs that tests run, and installs those that are missing.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, globSync, mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { debianChromium, fromDebian, isRoot, onPath, pathFolders } from "../../bin/launcher/debian.js";
import { cacheDirectory, fromCondaForge } from "../../bin/launcher/node.js";

const NOBODY = 65534;

/** PostgreSQL and Gitea refuse to run as root. */
export const unprivileged = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

// Root's own cache is closed to the user that these programs then run as.
const cache = isRoot ? "/var/cache/countersign" : cacheDirectory;

export function scratchFolder(name, { owner } = {}) {
  const folder = mkdtempSync(join(tmpdir(), `countersign-${name}-`));
  if (owner?.uid) chownSync(folder, owner.uid, owner.gid);
  return folder;
}

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

function required(found, advice) {
  if (!found) throw new Error(advice);
  return found;
}

/** The folder that holds `initdb` and `postgres`. */
export function postgresPrograms() {
  const installed = () =>
    [...globSync("/usr/lib/postgresql/*/bin"), ...pathFolders()].find((folder) =>
      ["initdb", "postgres"].every((name) => existsSync(join(folder, name))),
    );
  const found = installed() ?? fromCondaForge("postgresql", cache) ?? fromDebian("postgresql") ?? installed();
  return required(
    found,
    "The tests need PostgreSQL, and could not install it. Put its initdb and postgres on the PATH.",
  );
}

export function chromiumProgram() {
  const playwrights = () => [chromium.executablePath()].find(existsSync);
  const found = process.env.CHROMIUM ?? playwrights() ?? debianChromium();
  if (!found) spawnSync("playwright-core", ["install", "chromium"], { stdio: "inherit" });
  return required(
    found ?? playwrights(),
    "The tests need Chromium, and could not install it. Put it on the PATH, or set CHROMIUM to it.",
  );
}

/** A server that is on the PATH, or else this version of conda-forge's package of the same name. */
export function serverProgram(name, version) {
  const found = onPath(name) ?? fromCondaForge(`${name}=${version}`, cache)?.concat(`/${name}`);
  return required(found, `This test needs ${name}. Put it on the PATH, or micromamba, with which it is installed.`);
}
