import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromiumProgram, freePort, postgresPrograms, scratchFolder, unprivileged } from "./programs.ts";

/** Starts one throwaway PostgreSQL for the whole run. Each product under test gets a database of its own in it. */
export default async function setup({ provide }) {
  provide("chromium", chromiumProgram());

  const programs = postgresPrograms();
  const folder = scratchFolder("postgres", { owner: unprivileged });
  const options = { ...unprivileged, cwd: folder };
  const port = await freePort();
  execFileSync(
    join(programs, "initdb"),
    ["-D", folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );
  const server = spawn(
    join(programs, "postgres"),
    ["-D", folder, "-p", String(port), "-h", "127.0.0.1", "-k", "", "-N", "200"],
    options,
  );

  const said = [];
  await new Promise((ready, failed) => {
    createInterface(server.stderr).on("line", (line) =>
      line.includes("ready to accept connections") ? ready() : said.push(line),
    );
    server.on("exit", () => failed(new Error(`PostgreSQL did not start:\n${said.join("\n")}`)));
  });
  provide("postgresUrl", `postgres://postgres@127.0.0.1:${port}`);

  return async () => {
    server.kill("SIGQUIT");
    await once(server, "exit");
    rmSync(folder, { recursive: true, force: true });
  };
}
