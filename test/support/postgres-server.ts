// A throwaway PostgreSQL on loopback, which can be stopped and started again on the same port.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort, postgresPrograms, scratchFolder, unprivileged } from "./programs.ts";

export async function newPostgres() {
  const programs = postgresPrograms();
  const folder = scratchFolder("postgres", { owner: unprivileged });
  const options = { ...unprivileged, cwd: folder };
  const port = await freePort();
  execFileSync(
    join(programs, "initdb"),
    ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );

  let running = { pid: 0, stop: async (_signal) => {} };
  return {
    folder,
    url: `postgres://postgres@127.0.0.1:${port}`,
    start(...more) {
      const flags = ["-D", folder, "-p", String(port), "-h", "127.0.0.1", "-k", "", "-N", "200", ...more];
      const server = spawn(join(programs, "postgres"), flags, options);
      const ended = once(server, "exit");
      running = { pid: server.pid, stop: async (signal) => void (await Promise.all([server.kill(signal), ended])) };
      const said = [];
      return new Promise((ready, failed) => {
        createInterface(server.stderr).on("line", (line) =>
          line.includes("ready to accept connections") ? ready() : said.push(line),
        );
        ended.then(() => failed(new Error(`PostgreSQL did not start:\n${said.join("\n")}`)));
      });
    },
    pid: () => running.pid,
    /** SIGINT is its fast shutdown. After SIGQUIT it must recover, as from a crash. */
    stop: (signal) => running.stop(signal),
    async remove() {
      await running.stop("SIGQUIT");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
