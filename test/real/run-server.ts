import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { expect, onTestFinished } from "vitest";

/** Runs a server for one test, and waits until `readyUrl` answers 200. Its folder, `cwd`, is removed afterwards. */
export async function runServer(program, args, options, readyUrl) {
  const server = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "inherit"] });
  onTestFinished(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(options.cwd, { recursive: true, force: true });
  });
  await expect.poll(() => fetch(readyUrl).then(({ status }) => status, String)).toBe(200);
}
