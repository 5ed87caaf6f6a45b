import { expect, test } from "vitest";
import { startSystem } from "../../../test/support/system.ts";
import { CountersignError } from "../errors.ts";
import { withPermit } from "../permit.ts";
import { addressPolicy } from "./addresses.ts";
import { createOutbound } from "./egress.ts";
import { permittedEgress } from "./permitted.ts";
import { NotSent } from "./streamed.ts";

const PUBLIC_URL = "http://localhost:1";
const POST = { method: "POST", headers: {}, writes: true, limitMb: 1 };

test("after a pause while connecting, a request leaves once if it is still allowed, and otherwise not at all", async () => {
  const system = await startSystem();
  const egress = createOutbound(addressPolicy(PUBLIC_URL, 1, []), PUBLIC_URL).via({ tls: null, proxy: null });
  const revoked = new CountersignError("not_enabled", "It was revoked.");
  let hasPaused = false;
  const send = (path: string, refusal?: CountersignError) =>
    withPermit(
      async () => (hasPaused ? refusal : undefined),
      (permit) => {
        const [permitted, url] = [permittedEgress(egress, permit), new URL(path, system.url)];
        return Promise.all([
          permitted.exchange({ ...POST, url, deadline: Date.now() + 20_000 }),
          permitted.fetch(url, { ...POST, signal: AbortSignal.timeout(20_000) }).catch((error) => error),
        ]);
      },
    );

  const sending = Promise.all([send("/allowed"), send("/revoked", revoked)]);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  hasPaused = true;
  expect(await sending).toMatchObject([
    [{ ended: "answered" }, { status: 201 }],
    [{ ended: "not_sent", error: revoked }, expect.any(NotSent)],
  ]);
  expect(system.received.map(({ url }) => url)).toEqual(["/allowed", "/allowed"]);
});
