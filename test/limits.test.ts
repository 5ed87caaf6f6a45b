import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { newOrganization, working } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";

const MB = 1024 * 1024;

describe("sizes and encodings", () => {
  const product = sharedProduct("sqlite", {
    COUNTERSIGN_LIMIT_REQUEST_MB: "1",
    COUNTERSIGN_LIMIT_RESPONSE_MB: "1",
    COUNTERSIGN_LIMIT_DESCRIPTION_MB: "2",
  });
  const encoded = (type, encoding, bytes) => (_request, response) =>
    response.writeHead(200, { "content-type": type, ...(encoding && { "content-encoding": encoding }) }).end(bytes);

  test("a request, description or nesting past its limit is refused", async () => {
    const org = await working(product);
    expect((await org.call("pay", { body: { amount: 1, memo: "x".repeat(MB) } })).body.code).toBe("limit_exceeded");
    expect(
      await org.agent.code("POST", `${org.base}/calls`, `{"input":${"[".repeat(100_000)}${"]".repeat(100_000)}}`),
    ).toBe("limit_exceeded");
    const discover = (size) =>
      org.admin.code("POST", `${org.finance}/discover`, { document: `{"openapi":"3.1.0"}${" ".repeat(size)}` });
    expect([await discover(1.5 * MB), await discover(2 * MB)]).toEqual(["ok", "limit_exceeded"]);
  });

  test("a response is measured after decompression, and an endless one is cut off", async () => {
    const org = await working(product);
    org.system.answer = encoded("text/plain", "gzip", gzipSync(Buffer.alloc(50 * MB)));
    expect((await org.read()).body.code).toBe("limit_exceeded");

    const closed = Promise.withResolvers();
    org.system.answer = (_request, response) => {
      const pour = () => response.write(Buffer.alloc(64 * 1024), (error) => error || setImmediate(pour));
      response.on("close", closed.resolve);
      pour();
    };
    expect((await org.read()).body.code).toBe("limit_exceeded");
    await closed.promise;
  });

  test.each([
    ["gzip", encoded("application/json", "gzip", gzipSync('{"a":"é"}')), { a: "é" }],
    ["brotli", encoded("application/vnd.api+json", "br", brotliCompressSync("[1]")), [1]],
    ["a byte-order mark", encoded("application/json", null, '\uFEFF{"a":1}'), { a: 1 }],
    ["Latin-1 text", encoded("text/csv; charset=ISO-8859-1", null, Buffer.from("Größe", "latin1")), "Größe"],
    ["no body", (_request, response) => response.writeHead(204).end(), null],
  ])("a response with %s arrives whole", async (_case, answer, output) => {
    const org = await working(product);
    org.system.answer = answer;
    expect((await org.read()).body.output).toEqual(output);
  });

  test("an integer beyond 2^53 keeps its digits both ways", async () => {
    const org = await working(product);
    const digits = "9223372036854775001";
    org.system.answer = (_request, response) => json(response, 200, `{"entry":${digits}}`);
    expect((await org.read()).body.output).toEqual({ entry: digits });
    const asText = await org.pay(1, { body: { amount: 1, entry: digits, memo: digits } });
    expect(asText.request.body).toBe(`{"amount":1,"entry":${digits},"memo":"${digits}"}`);
    const asNumber = await org.agent.post(
      `${org.base}/calls`,
      `{"operation":"finance.pay","input":{"body":{"amount":1,"entry":${digits}}}}`,
    );
    expect(asNumber.request.body).toBe(`{"amount":1,"entry":${digits}}`);
  });

  test("the server's own address is refused, also at the end of a redirect", async () => {
    const org = await working(product);
    for (const own of [product.url, product.url.replace("127.0.0.1", "localhost")]) {
      org.system.answer = (_request, response) => response.writeHead(302, { location: `${own}/healthz` }).end();
      expect((await org.read()).body.code).toBe("address_refused");
      expect(await org.admin.code("POST", `${org.finance}/discover`, { url: `${own}/api/v1/openapi.json` })).toBe(
        "address_refused",
      );
    }
  });
});

describe.each([
  [
    "refuses a private address, and prints the flag to add",
    {},
    { code: "address_refused", message: expect.stringContaining("--allow-network 127.0.0.1/32") },
  ],
  ["reaches it with that flag", { COUNTERSIGN_ALLOW_NETWORK: "127.0.0.1/32" }, { found: 4 }],
])("a server that is not one person's", (promise, env, answer) => {
  const product = sharedProduct("sqlite", { COUNTERSIGN_PUBLIC_URL: "https://countersign.example", ...env });

  test(promise, async () => {
    const [org, system] = [await newOrganization(product), await startSystem()];
    await org.admin.post(`${org.base}/connections`, { name: "finance", kind: "api", address: system.url });
    expect((await org.admin.request("POST", `${org.base}/connections/finance/discover`)).body).toMatchObject(answer);
    expect(org.admin.cookie).toMatch(/^__Secure-/);
  });
});
