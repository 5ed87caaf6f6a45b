// A real Gitea on loopback, offline, with the user `books`. The benchmark uses it too.
import { execFileSync } from "node:child_process";
import { chownSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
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
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[log]
LEVEL = Error
`;

/** Setting a database up takes longer than starting Gitea, so each later Gitea gets a copy of the first one's. */
let firstSetUp = null;

function setUp(gitea, folder) {
  gitea("migrate");
  gitea("admin user create --username books --email books@example.test --random-password --must-change-password=false");
  const token = gitea("admin user generate-access-token --username books --scopes all --raw").trim();
  return { token, database: readFileSync(join(folder, "gitea.db")) };
}

export async function runGitea() {
  const program = serverProgram("gitea", "1.25.5");
  const folder = scratchFolder("gitea", { owner: unprivileged });
  const port = await freePort();
  function write(name, contents) {
    writeFileSync(join(folder, name), contents);
    if (unprivileged.uid) chownSync(join(folder, name), unprivileged.uid, unprivileged.gid);
  }
  write("app.ini", settings(folder, port));
  const config = ["--config", join(folder, "app.ini")];
  const env = { PATH: `${dirname(program)}:/usr/bin:/bin`, HOME: folder, USER: "gitea", GITEA_WORK_DIR: folder };
  const options = { ...unprivileged, cwd: folder, env, encoding: "utf8" };
  firstSetUp ??= setUp((command) => execFileSync(program, [...config, ...command.split(" ")], options), folder);
  const { token, database } = firstSetUp;
  write("gitea.db", database);

  const url = `http://127.0.0.1:${port}`;
  const stop = await runServer(program, [...config, "web"], options, `${url}/api/healthz`);
  async function api(path, body) {
    const headers = { authorization: `token ${token}`, "content-type": "application/json" };
    return (
      await fetch(`${url}/api/v1${path}`, { method: body ? "POST" : "GET", headers, body: JSON.stringify(body) })
    ).json();
  }
  return { url, token, api, stop };
}
