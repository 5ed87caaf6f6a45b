// A proxy from OpenAPI to MCP with no governance, and a lean client for it. It answers a call with 202, and sends the
// result on the session's stream.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Pool } from "undici";
import { onceUp } from "../test/support/processes.ts";
import { freePort } from "../test/support/programs.ts";
import { CALL, check, GREETING, HEADERS } from "./clients.ts";
import { installed } from "./peers.ts";

const PACKAGE = "@ivotoby/openapi-mcp-server";

export async function startThinProxy(systemUrl) {
  const [program, port] = [join(installed(`${PACKAGE}@1.16.1`), PACKAGE, "bin/mcp-server.js"), await freePort()];
  const flags = {
    "api-base-url": systemUrl,
    "openapi-spec": `${systemUrl}/openapi.json`,
    headers: "Authorization:Bearer the-benchmark-key",
    ...{ transport: "http", host: "127.0.0.1", port, verbose: false },
  };
  const args = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(process.execPath, [program, ...args], { stdio: "ignore" });
  const ended = once(child, "close");

  const pool = new Pool(`http://127.0.0.1:${port}`);
  const headers = { ...HEADERS };
  const post = (message) =>
    pool.request({ path: "/mcp", method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });
  const greeting = await onceUp(child, () => post({ id: 0, method: "initialize", params: GREETING }));
  await greeting.body.dump();
  headers["mcp-session-id"] = greeting.headers["mcp-session-id"];

  const awaited = new Map();
  let lastId = 0;
  // Its headers come only with the first message.
  const stream = pool.request({ path: "/mcp", method: "GET", headers, bodyTimeout: 0, headersTimeout: 0 });
  stream.then(
    ({ body }) =>
      createInterface(body)
        .on("error", () => {})
        .on("line", (line) => {
          const id = /"id":(\d+)(,"|\}$)/.exec(line.slice(0, 40) + line.slice(-40))?.[1];
          awaited.get(id)?.(line);
          awaited.delete(id);
        }),
    () => {},
  );
  async function ask(method, params) {
    const [id, { promise, resolve }] = [++lastId, Promise.withResolvers()];
    awaited.set(String(id), resolve);
    const { statusCode, body } = await post({ id, method, params });
    const text = await body.text();
    return statusCode === 202 ? promise : text;
  }
  await (await post({ method: "notifications/initialized" })).body.dump();
  const [, name] = /"name":"([^"]+)"/.exec(await ask("tools/list", {}));
  return {
    read: async (id = CALL.arguments.id) => check(await ask("tools/call", { name, arguments: { id } })),
    async stop() {
      child.kill("SIGKILL");
      await Promise.all([ended, pool.destroy()]);
    },
  };
}
