import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { startSystem } from "../../../test/support/system.ts";
import { version } from "../package.ts";
import { addressPolicy } from "./addresses.ts";
import { createOutbound } from "./egress.ts";

const PUBLIC_URL = "http://localhost:1";
const OURS = `countersign/${version}`;

const via = (proxy = null) => createOutbound(addressPolicy(PUBLIC_URL, 1, []), PUBLIC_URL).via({ tls: null, proxy });
const exchange = (egress, url, headers) =>
  egress.exchange({
    method: "GET",
    url: new URL(url),
    headers,
    writes: false,
    limitMb: 1,
    deadline: Date.now() + 9000,
  });

test.each([
  [{}, OURS],
  [{ "user-agent": "books/2" }, "books/2"],
  [{ "User-Agent": "books/2" }, "books/2"],
])("a request with the headers %j names itself %s, whether or not its answer streams", async (headers, expected) => {
  const system = await startSystem();
  await exchange(via(), system.url, headers);
  await via().fetch(system.url, { headers, signal: AbortSignal.timeout(9000), limitMb: 1 });
  expect(system.received.map((request) => request.headers["user-agent"])).toEqual([expected, expected]);
});

test("the request for a proxy's tunnel names itself too", async () => {
  const [system, proxy, seen] = [await startSystem(), createServer(), []];
  proxy.on("connect", ({ headers }, socket) => {
    seen.push(headers["user-agent"]);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  await exchange(via(`http://127.0.0.1:${proxy.address().port}`), system.url, {});
  expect(seen).toEqual([OURS]);
});
