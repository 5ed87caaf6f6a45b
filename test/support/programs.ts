// Finds the programs that tests run, and installs those that are missing.

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { fromCondaForge } from "../../bin/launcher/node.js";
import {
  debianChromium,
  findPgBouncer,
  findPostgres,
  isRoot,
  onPath,
  serverCache,
} from "../../bin/launcher/programs.js";

const NOBODY = 65534;

/** PostgreSQL and Gitea refuse to run as root. */
export const unprivileged = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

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
export const postgresPrograms = () =>
  required(
    findPostgres(),
    "The tests need PostgreSQL, and could not install it. Put its initdb and postgres on the PATH.",
  );

export const pgbouncerProgram = () =>
  required(findPgBouncer(), "The tests need PgBouncer, and could not install it. Put pgbouncer on the PATH.");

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
  const found = onPath(name) ?? fromCondaForge(`${name}=${version}`, serverCache)?.concat(`/${name}`);
  return required(found, `This test needs ${name}. Put it on the PATH, or micromamba, with which it is installed.`);
}
