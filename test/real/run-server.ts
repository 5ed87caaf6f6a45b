import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { onceUp } from "../support/processes.ts";

/** Runs a server, and waits until `readyUrl` answers 200. Returns a function that ends it and removes its folder, `cwd`. */
export async function runServer(program, args, options, readyUrl) {
  const server = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "inherit"] });
  await onceUp(server, async () => (await fetch(readyUrl)).status === 200);
  return async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(options.cwd, { recursive: true, force: true });
  };
}
