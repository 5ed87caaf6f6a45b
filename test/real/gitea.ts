// A real Gitea on loopback, offline, and an organization that is connected to it.
import { execFileSync } from "node:child_process";
import { chownSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { newOrganization } from "../support/organization.ts";
import { freePort, scratchFolder, serverProgram, unprivileged } from "../support/programs.ts";
import { runServer } from "./run-server.ts";

const settings = (folder, port) => `
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = Error
`;

export async function startGitea() {
  const program = serverProgram("gitea", "1.25.5");
  const folder = scratchFolder("gitea", { owner: unprivileged });
  const port = await freePort();
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(folder, port));
  if (unprivileged.uid) chownSync(config, unprivileged.uid, unprivileged.gid);
  const env = { PATH: `${dirname(program)}:/usr/bin:/bin`, HOME: folder, USER: "gitea", GITEA_WORK_DIR: folder };
  const options = { ...unprivileged, cwd: folder, env, encoding: "utf8" };
  const gitea = (...args) => execFileSync(program, ["--config", config, ...args], options);

  gitea("migrate");
  gitea(
    "admin",
    "user",
    "create",
    "--username",
    "books",
    "--email",
    "books@example.test",
    "--random-password",
    "--must-change-password=false",
  );
  const token = gitea(
    "admin",
    "user",
    "generate-access-token",
    "--username",
    "books",
    "--scopes",
    "all",
    "--raw",
  ).trim();
  const url = `http://127.0.0.1:${port}`;
  await runServer(program, ["--config", config, "web"], options, `${url}/api/healthz`);
  async function api(path, body) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    return (
      await fetch(`${url}/api/v1${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })
    ).json();
  }
  return { url, token, api };
}

export async function connect(product, gitea) {
  const org = await newOrganization(product);
  const credential = { type: "header", name: "Authorization", value: `token ${gitea.token}` };
  await org.admin.post(`${org.base}/connections`, { name: "gitea", kind: "api", address: gitea.url, credential });
  const connection = `${org.base}/connections/gitea`;
  return { org, connection, found: await org.admin.post(`${connection}/discover`) };
}
