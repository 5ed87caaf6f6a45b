import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";
import { json } from "./support/system.ts";

describe.each(ENGINES)("deciding on writes, on %s", (engine) => {
  const product = sharedProduct(engine, {
    COUNTERSIGN_LIMIT_UPSTREAM_SECONDS: "2",
    COUNTERSIGN_LIMIT_WAITING_WRITES: "5",
  });

  test("a write is held, opening it changes nothing, and approving sends exactly the recorded request", async () => {
    const org = await working(product);
    const write = await org.pay(12, { body: { amount: 12, memo: 'Größe "A" & <b>' } });
    expect(write).toMatchObject({
      status: "pending",
      approvalUrl: `${product.url}${org.base}/approvals/${write.writeId}`,
    });
    expect((await fetch(write.approvalUrl)).status).toBe(200);
    expect((await org.write(write)).status).toBe("pending");
    expect(org.system.received).toEqual([]);

    const { body } = await org.approve(write, await org.member("approver"));
    expect(body).toMatchObject({
      status: "sent",
      output: { id: "PAY-1" },
      decision: { by: "person", name: "The approver" },
    });
    expect(org.system.received).toMatchObject([
      { method: "POST", url: "/payments", body: write.request.body, headers: write.request.headers },
    ]);
  });

  test("twenty racing approvals send once", async () => {
    const org = await working(product);
    const write = await org.pay();
    const answers = await Promise.all(Array.from({ length: 20 }, () => org.approve(write)));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(1);
    expect(answers.filter(({ status, body }) => status === 409 && body.code === "already_decided")).toHaveLength(19);
    expect(org.system.writes()).toHaveLength(1);
  });

  test.each([0, 5, 10])("of ten approvals and a refusal in place %i, one decision wins", async (place) => {
    const org = await working(product);
    const write = await org.pay();
    const verbs = Array(10).fill("approve").toSpliced(place, 0, "refuse");
    const codes = await Promise.all(
      verbs.map((verb) =>
        org.admin.code("POST", `${org.base}/writes/${write.writeId}/${verb}`, { digest: write.digest }),
      ),
    );
    expect(codes.toSorted()).toEqual([...Array(10).fill("already_decided"), "ok"]);
    const approved = verbs[codes.indexOf("ok")] === "approve";
    expect((await org.write(write)).status).toBe(approved ? "sent" : "refused");
    expect(org.system.writes()).toHaveLength(approved ? 1 : 0);
  });

  test("an approval that names another digest, or none, sends nothing", async () => {
    const org = await working(product);
    const [small, large] = [await org.pay(12), await org.pay(1200)];
    expect((await org.approve({ ...large, digest: small.digest })).body.code).toBe("digest_mismatch");
    const withoutDigest = await org.admin.request("POST", `${org.base}/writes/${large.writeId}/approve`, {});
    expect(withoutDigest.body.code).toBe("invalid_input");
    expect(org.system.received).toEqual([]);
  });

  test("the agent can read why it was refused, and neither a refusal nor a revocation can be undone", async () => {
    const org = await working(product);
    const [refused, revoked] = [await org.pay(1), await org.pay(2)];
    await org.admin.post(`${org.base}/writes/${refused.writeId}/refuse`, { reason: "Wrong supplier" });
    expect(await org.admin.post(`${org.base}/writes/${revoked.writeId}/revoke`)).toMatchObject({ status: "revoked" });
    const client = await mcpClient(product, org.agent.token);
    expect(await callTool(client, "get_write", { writeId: refused.writeId })).toMatchObject({
      status: "refused",
      decision: { reason: "Wrong supplier" },
    });
    for (const write of [refused, revoked]) {
      expect((await org.approve(write)).body.code).toBe("already_decided");
      expect(await org.admin.code("POST", `${org.base}/writes/${write.writeId}/requeue`)).toBe("invalid_state");
    }
    expect(org.system.received).toEqual([]);
  });

  test("an operation id names one write for good: the same input repeats its receipt, and another is refused", async () => {
    const org = await working(product);
    const ask = (body, caller) => org.call("pay", { operationId: "pay-7", body }, caller).then((answer) => answer.body);
    const racing = await Promise.all(Array.from({ length: 8 }, () => ask({ amount: 12, memo: "m" })));
    expect(new Set(racing.map(({ writeId }) => writeId)).size).toBe(1);
    await org.approve(racing[0]);

    expect(await ask({ memo: "m", amount: 12 }, await org.agentToken("clerk"))).toMatchObject({
      writeId: racing[0].writeId,
      status: "sent",
    });
    expect((await ask({ amount: 1200, memo: "m" })).code).toBe("operation_id_conflict");
    await org.goLive("other", ["finance.pay"]);
    expect((await ask({ amount: 12, memo: "m" }, await org.agentToken("other"))).code).toBe("operation_id_conflict");
    await org.admin.post(`${org.finance}/operations/pay/revoke`);
    expect((await ask({ amount: 12, memo: "m" })).status).toBe("sent");
    expect(org.system.writes().map(({ body }) => body)).toEqual(['{"amount":12,"memo":"m"}']);
  });

  test("many are decided at once and sent in call order, and one that cannot be spoils no other", async () => {
    const org = await working(product);
    const writes = [await org.pay(1), await org.pay(2), await org.pay(3), await org.pay(4)];
    org.system.answer = ({ body }, response) => json(response, body.includes("2") ? 422 : 201, {});
    const seen = writes
      .map(({ writeId, digest }, index) => ({ writeId, digest: index === 2 ? "stale" : digest }))
      .toReversed();
    const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes: seen });
    expect(results.map(({ write, error }) => write?.status ?? error.code)).toEqual([
      "sent",
      "digest_mismatch",
      "failed",
      "sent",
    ]);
    expect(org.system.writes().map(({ body }) => JSON.parse(body).amount)).toEqual([1, 2, 4]);
  });

  test("an approved write that has not left yet can be revoked, and goes back to wait if its connection is disabled", async () => {
    const org = await working(product);
    const writes = [await org.pay(1), await org.pay(2), await org.pay(3)];
    const arrived = Promise.withResolvers();
    org.system.answer = (_request, response) => arrived.resolve(response);
    const deciding = org.admin.post(`${org.base}/writes/decide`, {
      verdict: "approved",
      writes: writes.map(({ writeId, digest }) => ({ writeId, digest })),
    });
    const first = await arrived.promise;
    expect(await org.admin.code("POST", `${org.base}/writes/${writes[0].writeId}/revoke`)).toBe("already_decided");
    await org.admin.post(`${org.base}/writes/${writes[1].writeId}/revoke`);
    await org.admin.post(`${org.finance}/disable`);
    json(first, 201, {});
    expect((await deciding).results.map(({ write }) => write.status)).toEqual(["sent", "revoked", "pending"]);
    expect(org.system.writes()).toHaveLength(1);
  });

  test("a write identical to one that is waiting or unknown is flagged", async () => {
    const org = await working(product);
    const [first, twin, other] = [await org.pay(5), await org.pay(5, { operationId: "again" }), await org.pay(6)];
    expect((await org.write(twin)).identicalTo).toEqual([{ writeId: first.writeId, status: "pending" }]);
    expect((await org.write(other)).identicalTo).toEqual([]);
    org.system.answer = (_request, response) => json(response, 500, {});
    await org.approve(first);
    expect((await org.write(twin)).identicalTo).toEqual([{ writeId: first.writeId, status: "unknown" }]);
  });

  test.each([
    ["a 422", "failed", (response) => json(response, 422, { error: "closed period" })],
    ["a 500", "unknown", (response) => json(response, 500, {})],
    ["a 503", "unknown", (response) => response.writeHead(503, { "retry-after": "0" }).end()],
    ["a redirect", "unknown", (response) => response.writeHead(307, { location: "/elsewhere" }).end()],
    ["a dropped connection", "unknown", (response) => response.destroy()],
    ["no answer", "unknown", () => {}],
    ["a 200 that cannot be parsed", "sent", (response) => json(response, 200, "{oops")],
  ])("after %s a write is %s, and is not sent again", async (_case, status, answer) => {
    const org = await working(product);
    org.system.answer = (_request, response) => answer(response);
    const write = await org.pay();
    expect((await org.approve(write)).body.status).toBe(status);
    expect((await org.approve(write)).body.code).toBe("already_decided");
    expect(org.system.received).toHaveLength(1);
  });

  test("a write to a system that cannot be reached has failed, since nothing left", async () => {
    const org = await working(product);
    const write = await org.pay();
    await org.system.stop();
    expect((await org.approve(write)).body).toMatchObject({
      status: "failed",
      error: { data: { cause: "unreachable" } },
    });
  });

  test("only a person settles an unknown write, and only one settled as failed can wait again", async () => {
    const org = await working(product);
    org.system.answer = (_request, response) => json(response, 502, {});
    const [lost, landed] = [await org.pay(1), await org.pay(2)];
    const act = (write, verb, body) =>
      org.admin.request("POST", `${org.base}/writes/${write.writeId}/${verb}`, body).then((answer) => answer.body);
    expect((await act(lost, "settle", { outcome: "sent" })).code).toBe("invalid_state");
    for (const write of [lost, landed]) await org.approve(write);
    expect((await act(lost, "requeue")).code).toBe("invalid_state");
    expect(await org.admin.get(`${org.base}/inbox`)).toEqual({ pending: 0, approved: 0, unknown: 2 });

    expect(await act(landed, "settle", { outcome: "sent", reason: "Found as PAY-9" })).toMatchObject({
      status: "sent",
      settlement: { reason: "Found as PAY-9" },
    });
    expect((await act(landed, "requeue")).code).toBe("invalid_state");
    await act(lost, "settle", { outcome: "failed" });
    const again = await act(lost, "requeue");
    expect(again).toMatchObject({ writeId: lost.writeId, status: "pending" });
    expect(again).not.toHaveProperty("decision");
    org.system.answerAsUsual();
    expect((await org.approve(again)).body.status).toBe("sent");
    expect(org.system.writes()).toHaveLength(3);
  });

  test("a holder cannot have more writes waiting than the limit", async () => {
    const org = await working(product);
    const answers = await Promise.all([1, 2, 3, 4, 5, 6, 7].map((amount) => org.pay(amount)));
    expect(answers.map(({ status, code }) => code ?? status).toSorted()).toEqual([
      "limit_exceeded",
      "limit_exceeded",
      ...Array(5).fill("pending"),
    ]);
  });
});

describe.each(ENGINES)("time, on %s", (engine) => {
  const product = sharedProduct(engine, {
    COUNTERSIGN_LIMIT_WRITE_EXPIRY_SECONDS: "2",
    COUNTERSIGN_LIMIT_RESULT_RETENTION_SECONDS: "1",
  });

  test("a write that nobody decides on expires by itself, can be put back, and an old answer is erased", async () => {
    const org = await working(product);
    const sent = await org.pay(1);
    expect((await org.approve(sent)).body.output).toEqual({ id: "PAY-1" });
    const write = await org.pay(2);
    await expect.poll(async () => (await org.write(write)).status).toBe("expired");
    expect((await org.approve(write)).body).toMatchObject({ code: "already_decided", data: { status: "expired" } });
    expect(await org.write(sent)).not.toHaveProperty("output");
    expect((await org.approve(await org.admin.post(`${org.base}/writes/${write.writeId}/requeue`))).body.status).toBe(
      "sent",
    );
  });

  test("an approval that comes after the deadline is too late, even before the sweep has noticed", async () => {
    const org = await working(product);
    const write = await org.pay();
    await sleep(Date.parse(write.expiresAt) - Date.now() + 5);
    expect((await org.approve(write)).body.code).toBe("already_decided");
    expect(org.system.received).toEqual([]);
  });
});
