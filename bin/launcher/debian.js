// Programs that the tests need, from the PATH or from Debian's packages.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const isRoot = process.getuid?.() === 0;

export const pathFolders = () => process.env.PATH.split(delimiter);

export const onPath = (name) =>
  pathFolders()
    .map((folder) => join(folder, name))
    .find(existsSync);

export function fromDebian(name) {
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
