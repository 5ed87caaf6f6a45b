// No entrance can be made to meet these orders of events, so they call the gate itself, in a server started in this process.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { callOrThrow } from "../src/gate/call.ts";
import { startServer } from "../src/http/server.ts";
import { SYSTEM } from "../src/identity/principal.ts";
import { defaultLimits } from "../src/platform/limits.ts";
import { failOverdueRun } from "../src/runs/ending.ts";
import { findRun } from "../src/runs/record.ts";
import { signIn } from "./support/client.ts";
import { working } from "./support/organization.ts";
import { ADMIN, addUser, ENGINES, newStore } from "./support/product.ts";
import { json } from "./support/system.ts";

describe.each(ENGINES)("inside the server, on %s", (engine) => {
  const product = {};
  beforeAll(async () => {
    product.store = await newStore(engine);
    await addUser(product.store, ADMIN, "first", "admin");
    const {
      COUNTERSIGN_DATA: data,
      COUNTERSIGN_DATABASE_URL: databaseUrl,
      COUNTERSIGN_SECRET_KEY: secretKey,
    } = product.store.env;
    Object.assign(
      product,
      await startServer({
        data,
        databaseUrl,
        secretKey,
        host: "127.0.0.1",
        port: 0,
        allowNetwork: [],
        limits: defaultLimits,
      }),
    );
    product.admin = await signIn(product, ADMIN);
  });
  afterAll(() => product.stop().then(product.store.remove));

  test.each([
    [422, "failed"],
    [500, "unknown"],
  ])(
    "a run's writes go in call order, and after a %i the rest of that run wait again while another run's go on",
    async (answer, status) => {
      const org = await working(product);
      const { id: orgId } = await org.admin.get(org.base);
      const caller = { purpose: "call", actor: { kind: "agent", name: "clerk", tokenId: org.agent.id } };
      const writes = await Array.fromAsync(["a", "a", "a", "b", "a"], (runId, amount) =>
        callOrThrow(product.services, { orgId, caller, runId, reference: "finance.pay", input: { body: { amount } } }),
      );
      org.system.answer = ({ body }, response) => json(response, body === '{"amount":1}' ? answer : 201, {});

      const seen = writes.map(({ writeId, digest }) => ({ writeId, digest })).toReversed();
      const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes: seen });
      expect(results.toReversed().map(({ write }) => write.status)).toEqual([
        "sent",
        status,
        "pending",
        "sent",
        "pending",
      ]);
      expect(org.system.writes().map(({ body }) => JSON.parse(body).amount)).toEqual([0, 1, 3]);
    },
  );

  test("a probe that was chosen before its read became a write holds nothing", async () => {
    const org = await working(product);
    const { id: orgId } = await org.admin.get(org.base);
    const caller = { purpose: "probe", actor: SYSTEM };
    await expect(
      callOrThrow(product.services, { orgId, caller, reference: "finance.pay", input: { body: { amount: 1 } } }),
    ).rejects.toThrow("It is not a read");
    expect((await org.admin.get(`${org.base}/writes?status=pending`)).items).toEqual([]);
  });

  test("a run that ends just as it is given up keeps its result", async () => {
    const org = await working(product);
    const { id: orgId } = await org.admin.get(org.base);
    const { runId } = await org.run("return 7");
    const run = await findRun(product.services.store.db, { orgId }, runId);
    await failOverdueRun(product.services, { ...run, status: "running", deadline: 1 });
    expect(await org.admin.get(`${org.base}/runs/${runId}`)).toMatchObject({ status: "succeeded", output: 7 });
  });
});
