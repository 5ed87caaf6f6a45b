// Executor, the nearest product, on an empty store and kept from reaching outside.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { onceUp } from "../test/support/processes.ts";
import { freePort, scratchFolder } from "../test/support/programs.ts";
import { installed } from "./peers.ts";

const VERSION = "1.5.9";

export const EXECUTOR_READ = '(await tools.finance.org.main.invoices.getInvoice({ id: "INV-4471" })).data';

export async function startExecutor() {
  // The program itself, and not npm's launcher for it, so that `pid` is the process that does the work.
  const program = join(
    installed(`executor@${VERSION}`),
    `executor-${process.platform}-${process.arch}`,
    "bin",
    "executor",
  );
  const [home, port] = [scratchFolder("executor"), await freePort()];
  const env = {
    PATH: process.env.PATH,
    DO_NOT_TRACK: "1",
    EXECUTOR_DISABLE_INTEGRATIONS_FETCH: "1",
    EXECUTOR_KEYRING_NATIVE_PATH: "/nonexistent.node",
    ...Object.fromEntries(
      ["HOME", "XDG_DATA_HOME", "EXECUTOR_DATA_DIR", "EXECUTOR_SCOPE_DIR"].map((name) => [name, home]),
    ),
  };
  const args = ["daemon", "run", "--foreground", "--hostname", "127.0.0.1", "--port", String(port)];
  const url = `http://127.0.0.1:${port}`;

  async function request(method, path, body) {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${url}/api${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`Executor answered ${path} with ${response.status}: ${await response.text()}`);
    return response.json();
  }

  const executor = {
    url,
    request,
    async resume() {
      const child = spawn(program, args, { cwd: home, env, stdio: "ignore" });
      const ended = once(child, "close");
      Object.assign(executor, { pid: child.pid, halt: () => child.kill() && ended });
      await onceUp(child, () => request("GET", "/integrations"));
    },
    async stop() {
      await executor.halt();
      rmSync(home, { recursive: true, force: true });
    },
    async addFinance(systemUrl) {
      await executor.addSpec("finance", `${systemUrl}/openapi.json`, systemUrl);
      await executor.connect("finance", "the-benchmark-key");
    },
    /** Reads a description, which gives `{toolCount}`. */
    addSpec: (slug, specUrl, baseUrl) =>
      request("POST", "/openapi/specs", { spec: { kind: "url", url: specUrl }, slug, baseUrl }),
    /** Makes its operations callable, as `tools.SLUG.org.main.…`. */
    connect: (slug, token, template = "apikey-0") =>
      request("POST", "/connections", {
        owner: "org",
        name: "main",
        integration: slug,
        template,
        value: token,
      }),
  };
  await executor.resume();
  return executor;
}
