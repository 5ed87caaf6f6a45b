import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../bin/countersign.js", import.meta.url));

function start(command, args, { env, input = "", ...options }) {
  const child = spawn(command, args, { ...options, env: { ...process.env, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (chunk) => {
      printed[stream] += chunk;
    });
  }
  child.stdin.on("error", () => {}).end(input);
  return { child, printed, ended: once(child, "close").then(([code]) => ({ code, ...printed })) };
}

export const run = (command, args, options = {}) => start(command, args, options).ended;

export const countersign = (args, options) => run(process.execPath, [BIN, ...args], options);

/** Starts a server, and waits until it prints where it listens. */
export async function listening(command, args, options = {}) {
  const { child, printed, ended } = start(command, args, options);
  const url = await new Promise((found, failed) => {
    child.stdout.on("data", () => {
      const match = /Listening on (\S+)\n/.exec(printed.stdout);
      if (match) found(match[1]);
    });
    ended.then(() => failed(new Error(`It ended before it listened:\n${printed.stdout}${printed.stderr}`)));
  });
  function stop(signal = "SIGTERM") {
    child.kill(signal);
    return ended;
  }
  return { url, printed, stop, pid: child.pid };
}

const START_SECONDS = 60;

/** Asks until a server that is starting answers. */
export async function onceUp(child, ask) {
  for (
    const deadline = Date.now() + START_SECONDS * 1000;
    child.exitCode === null && Date.now() < deadline;
    await setTimeout(10)
  ) {
    const answer = await ask().catch(() => undefined);
    if (answer) return answer;
  }
  child.kill("SIGKILL");
  throw new Error(`${child.spawnfile} did not start.`);
}
