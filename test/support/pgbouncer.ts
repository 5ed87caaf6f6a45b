// Debian's PgBouncer in transaction mode, in front of the run's PostgreSQL.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort, scratchFolder, unprivileged } from "./programs.ts";

/**
 * Starts PgBouncer for every database of a server. `users` maps roles to passwords. It takes its sessions in turn, so
 * that a client's next transaction gets another one whenever there are several.
 */
export async function startPgBouncer(program, postgresUrl, { users = { postgres: "" }, ...settings } = {}) {
  const folder = scratchFolder("pgbouncer", { owner: unprivileged });
  const port = await freePort();
  const all = {
    ...{ listen_addr: "127.0.0.1", listen_port: port, unix_socket_dir: "", max_client_conn: 300 },
    ...{ pool_mode: "transaction", server_round_robin: 1, auth_type: "trust", auth_file: "users.txt" },
    ...settings,
  };
  const files = {
    "users.txt": Object.entries(users).map(([role, password]) => `"${role}" "${password}"`),
    "pgbouncer.ini": [
      "[databases]",
      `* = host=127.0.0.1 port=${new URL(postgresUrl).port}`,
      "[pgbouncer]",
      ...Object.entries(all).map((setting) => setting.join(" = ")),
    ],
  };
  for (const [name, lines] of Object.entries(files)) writeFileSync(join(folder, name), `${lines.join("\n")}\n`);

  const pooler = spawn(program, ["pgbouncer.ini"], { ...unprivileged, cwd: folder });
  const ended = once(pooler, "exit");
  const said = [];
  await new Promise((ready, failed) => {
    createInterface(pooler.stderr).on("line", (line) => (line.includes("process up") ? ready() : said.push(line)));
    ended.then(() => failed(new Error(`PgBouncer did not start:\n${said.join("\n")}`)));
  });
  return {
    /** The same database's URL, through PgBouncer. */
    through: (url) => url.replace(/(?<=127\.0\.0\.1:)\d+/, port),
    async stop() {
      pooler.kill("SIGKILL");
      await ended;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
