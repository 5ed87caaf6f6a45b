// Following a write or a run with waitSeconds. On PostgreSQL the follower is on another node than the change.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { withToken } from "./support/client.ts";
import { ONE_ROUND, TWO_ROUNDS, withWaitingResources } from "./support/following.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, serve, sharedProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";
import { withWaitingRuns } from "./support/waiting.ts";

describe.each(ENGINES)("on %s", (engine) => {
  const product = sharedProduct(engine);
  let other = product;
  beforeAll(async () => {
    if (engine === "postgres") other = await serve(product.store);
  });
  afterAll(() => other !== product && other.stop("SIGKILL"));

  /**
   * Begins a wait over HTTP and one over MCP. `answers` resolves to both. A wait that ran to its end would outlast the test.
   */
  async function follow(org, what, { token = org.agent.token, node = other } = {}) {
    const [http, mcp] = [withToken(node, token), await mcpClient(node, token)];
    const [tool, path] = what.writeId ? ["get_write", `writes/${what.writeId}`] : ["get_run", `runs/${what.runId}`];
    const id = what.writeId ? { writeId: what.writeId } : { runId: what.runId };
    const answers = Promise.all([
      http.request("GET", `${org.base}/${path}?waitSeconds=50`).then(({ body }) => body),
      callTool(mcp, tool, { ...id, waitSeconds: 50 }),
    ]);
    // A short wait that began later has ended, so the long ones are under way.
    await http.get(`${org.base}/${path}?waitSeconds=0.2`);
    return { answers };
  }
  const both = (expected) => [expected, expected];

  test("a wait for a write ends with its outcome, and at once if it has one", async () => {
    const org = await working(product);
    const [sent, refused] = [await org.pay(1), await org.pay(2)];
    const waits = [await follow(org, sent), await follow(org, refused)];
    await org.approve(sent);
    await org.admin.post(`${org.base}/writes/${refused.writeId}/refuse`, {
      digest: refused.digest,
      reason: "Too much",
    });
    expect(await waits[0].answers).toMatchObject(both({ status: "sent", output: { id: "PAY-1" } }));
    expect(await waits[1].answers).toMatchObject(both({ status: "refused", decision: { reason: "Too much" } }));
    expect(await (await follow(org, sent)).answers).toMatchObject(both({ status: "sent" }));
  });

  test("a wait ends when a write becomes unknown, and the next one lasts until it is settled", async () => {
    const org = await working(product);
    const write = await org.pay();
    org.system.answer = (_request, response) => response.destroy();
    const first = await follow(org, write);
    await org.approve(write);
    expect(await first.answers).toMatchObject(both({ status: "unknown" }));
    const second = await follow(org, write);
    await org.admin.post(`${org.base}/writes/${write.writeId}/settle`, {
      outcome: "sent",
      reason: "It is in the books",
    });
    expect(await second.answers).toMatchObject(both({ status: "sent" }));
  });

  test("a token that is revoked during a wait, or whose owner loses the role, is told nothing", async () => {
    const org = await working(product);
    const write = await org.pay();
    const [revoked, person] = [await org.agentToken("clerk"), await org.member("admin")];
    const waits = [await follow(org, write, revoked), await follow(org, write, await org.token("admin", person))];
    await org.admin.post(`${org.base}/agents/clerk/tokens/${revoked.id}/revoke`);
    await org.admin.ok("PATCH", `${org.base}/members/${person.userId}`, { role: "reader" });
    await org.approve(write);
    expect(await waits[0].answers).toMatchObject(both({ code: "unauthenticated" }));
    expect(await waits[1].answers).toMatchObject([{ code: "forbidden" }, { code: "not_found" }]);
  });

  test("a wait for a run ends at a new round and at its end, but not when only a part of a round is decided", async () => {
    const org = await withWaitingRuns(product);
    const run = await org.run(TWO_ROUNDS);
    const first = await follow(org, run);
    await org.approve(run.writes[0]);
    await org.until(run, { waitingFor: { writes: [run.writes[1].writeId] } });
    await withToken(other, org.agent.token).get(`${org.base}/runs/${run.runId}?waitSeconds=0.2`);
    await org.approve(run.writes[1]);
    const [overHttp, overMcp] = await first.answers;
    const third = overMcp.writes[2];
    expect([overHttp, overMcp]).toMatchObject(both({ status: "waiting", waitingFor: { writes: [third.writeId] } }));
    const { approvalUrl } = overHttp.writes[2];
    expect(overMcp).toMatchObject({ approvalUrl, next: expect.stringContaining(approvalUrl) });

    const second = await follow(org, run);
    await org.approve(third);
    const answers = await second.answers;
    expect(answers).toMatchObject(both({ status: "succeeded", output: ["PAY-1", "PAY-3", "PAY-5"] }));
    expect(Object.keys(answers[1])).toEqual(["runId", "status", "output", "writes", "logs"]);
  });

  test("a wait for a script ends with the model's stage, and code that waits in that stage lists its write", async () => {
    const org = await withWaitingResources(product);
    const run = await org.run({ script: "twice", input: { waits: true } });
    const { answers } = await follow(org, run);
    await org.approve(run.writes[0]);
    const stage = { name: "look", number: 2, instructions: "Look at PAY-1.", resources: ["finance.getInvoice"] };
    expect(await answers).toMatchObject([{ waitingAt: stage }, { status: "waiting", stage }]);

    const inStage = await org.run({ code: ONE_ROUND, runId: run.runId });
    const wait = await follow(org, inStage);
    await org.approve(inStage.writes[0]);
    expect(await wait.answers).toMatchObject([
      { output: "PAY-1", writes: [{ status: "sent", runId: run.runId }] },
      { output: "PAY-1", writes: [{ status: "sent", writeId: inStage.writes[0].writeId }] },
    ]);

    await org.goLive("clerk", ["finance"], null);
    const [overHttp, overMcp] = await (await follow(org, run)).answers;
    expect([overHttp.waitingAt, overMcp.stage]).toEqual([undefined, undefined]);
  });

  test("a run is shown to no token but its caller's, nor to one revoked during the wait, and is counted while it waits", async () => {
    const org = await withWaitingRuns(product);
    const run = await org.run(TWO_ROUNDS);
    const gauge = async () =>
      (await (await fetch(`${product.url}/metrics`)).text()).match(`waiting_runs{org="${org.name}"} (.*)`)[1];
    expect(await gauge()).toBe("1");
    await org.goLive("other", []);
    for (const { token } of [await org.agentToken("other"), await org.token("admin")]) {
      const asked = await callTool(await mcpClient(other, token), "get_run", { runId: run.runId, waitSeconds: 50 });
      expect(asked.code).toBe("not_found");
    }
    const revoked = await org.agentToken("clerk");
    const waits = [await follow(org, run, revoked), await follow(org, run)];
    await org.admin.post(`${org.base}/agents/clerk/tokens/${revoked.id}/revoke`);
    await org.admin.post(`${org.base}/runs/${run.runId}/cancel`);
    expect(await waits[0].answers).toMatchObject(both({ code: "unauthenticated" }));
    expect(await waits[1].answers).toMatchObject(both({ status: "cancelled", error: { code: "cancelled" } }));
    expect(await gauge()).toBe("0");
  });

  if (engine === "sqlite")
    test("a run that ends with several pending writes gives their plan's link, however it was started", async () => {
      const org = await withWaitingRuns(product);
      const twice = "await api.finance.pay({ body: { amount: 1 } }); await api.finance.pay({ body: { amount: 3 } });";
      await org.publish("functions/payTwice", {
        source: `export default async function (input: { fails?: boolean }) { ${twice} if (input.fails) throw new Error("No"); }`,
        tests: [{ input: {} }],
      });
      await org.goLive("clerk", ["finance", "functions.payTwice"]);
      const mcp = await mcpClient(product, org.agent.token);
      const planOf = ({ runId }) => `${product.url}${org.base}/approvals/plans/${runId}`;

      const resumed = await org.run(`await writes.outcome(await api.finance.pay({ body: { amount: 5 } })); ${twice}`);
      expect(resumed.planUrl).toBeUndefined();
      await org.approve(resumed.writes[0]);
      const failed = [
        await callTool(mcp, "run", { code: `${twice} throw new Error("No");` }),
        (await callTool(mcp, "functions__payTwice", { fails: true })).data,
      ];
      for (const answer of [
        await callTool(mcp, "get_run", { runId: resumed.runId, waitSeconds: 50 }),
        await callTool(mcp, "run", { code: twice }),
        await callTool(mcp, "functions__payTwice"),
        ...failed,
      ])
        expect(answer).toMatchObject({ approvalUrl: planOf(answer), next: expect.stringContaining("approvalUrl") });
      for (const { next } of failed)
        expect(next).toMatch(/2 pending.*still waits.*again unless they have operationIds/);
      expect((await org.agent.get(`${org.base}/runs/${resumed.runId}`)).planUrl).toBe(planOf(resumed));

      const { code, stdout, stderr } = await countersign(["call", "functions.payTwice", "{}", "--url", product.url], {
        env: { COUNTERSIGN_TOKEN: org.agent.token },
      });
      expect([code, stderr]).toEqual([0, expect.stringContaining(planOf(JSON.parse(stdout)))]);
    });

  if (engine === "sqlite")
    test("a run that failed for want of a write says when a person has revived that write", async () => {
      const org = await withWaitingRuns(product);
      const mcp = await mcpClient(product, org.agent.token);
      const { runId, writes } = await org.run(ONE_ROUND);
      const current = (waitSeconds = 50) => callTool(mcp, "get_run", { runId, waitSeconds });
      org.system.answer = (_request, response) => json(response, 422, {});
      await org.approve(writes[0]);
      expect(await current()).toMatchObject({ status: "failed", code: "write_not_sent" });

      org.system.answer = (_request, response) => json(response, 200, { id: "PAY-1" });
      const again = await org.admin.post(`${org.base}/writes/${writes[0].writeId}/requeue`);
      expect((await current(0)).next).toContain(`${again.writeId} again, and it is now pending. Do not make it`);
      await org.approve(again);
      expect((await current()).next).toMatch(/will not go on.*it is now sent\. Do not make it/);
    });

  if (engine === "sqlite")
    test("the command line exits with 2 and the link when a run waits, and can wait for its end", async () => {
      const org = await withWaitingResources(product);
      const command = (...args) =>
        countersign([...args, "--url", product.url], { env: { COUNTERSIGN_TOKEN: org.agent.token } });
      const left = await command("run", "--code", TWO_ROUNDS);
      const { runId, writes } = JSON.parse(left.stdout);
      expect(left.code).toBe(2);
      expect(left.stderr).toContain(`finance.pay (pending): ${writes[0].approvalUrl}`);
      expect(left.stderr).toContain(`together at ${product.url}${org.base}/approvals/plans/${runId}\n`);
      await Array.fromAsync(writes, org.refuse);
      expect(await command("wait", runId)).toMatchObject({ code: 1, stderr: expect.stringContaining("Too much") });
      expect(await command("wait", "run_0")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("no run run_0"),
      });

      const waiting = command("call", "functions.settle", '{"waits": true}', "--wait");
      const pending = async () => (await org.admin.get(`${org.base}/writes?status=pending`)).items;
      await expect.poll(pending).toHaveLength(1);
      const [write] = await pending();
      await org.until(write, { status: "waiting" });
      await org.approve(write);
      const { code, stdout, stderr } = await waiting;
      expect([code, JSON.parse(stdout)]).toMatchObject([0, { status: "succeeded", output: { id: "PAY-7" } }]);
      expect(stderr).toContain(write.approvalUrl);
    });

  if (engine === "sqlite")
    test("the command line goes on waiting when its connection breaks or its node is stopping", async () => {
      const answers = [
        (response) => json(response, 200, { runId: "run_1", status: "running" }),
        (response) => response.destroy(),
        (response) => json(response, 503, { code: "unavailable", message: "This node is stopping." }),
        (response) => json(response, 200, { runId: "run_1", status: "succeeded", output: 7 }),
      ];
      const server = await startSystem();
      server.answer = (_request, response) => answers.shift()(response);
      const { code, stdout, stderr } = await countersign(["wait", "run_1", "--org", "acme", "--url", server.url], {
        env: { COUNTERSIGN_TOKEN: "cs_agent_any" },
      });
      expect([code, JSON.parse(stdout).output, stderr.match(/keeps trying/g)]).toEqual([0, 7, ["keeps trying"]]);
    });

  if (engine === "postgres")
    test("a node that stops answers its waits with how things stand", async () => {
      const org = await working(product);
      const node = await serve(product.store);
      onTestFinished(() => node.stop("SIGKILL"));
      const run = await org.run(ONE_ROUND);
      const waits = [await follow(org, run.writes[0], { node }), await follow(org, run, { node })];
      expect((await node.stop()).code).toBe(0);
      expect(await waits[0].answers).toMatchObject(both({ status: "pending" }));
      expect(await waits[1].answers).toMatchObject(both({ status: "waiting" }));
    });

  if (engine === "sqlite")
    test("a wait whose time is up gives the current state, and a wrong waitSeconds is explained", async () => {
      const org = await working(product);
      const { writeId } = await org.pay();
      const client = await mcpClient(product, org.agent.token);
      const ask = async (waitSeconds) => [
        (await org.agent.request("GET", `${org.base}/writes/${writeId}?waitSeconds=${waitSeconds}`)).body,
        await callTool(client, "get_write", { writeId, waitSeconds }),
      ];
      for (const seconds of [0, 0.1]) expect(await ask(seconds)).toMatchObject(both({ status: "pending" }));
      const message = expect.stringContaining("waitSeconds: must be at most 50");
      expect(await ask(51)).toMatchObject(both({ code: "invalid_input", message }));
      for (const wrong of [-1, "soon"]) expect(await ask(wrong)).toMatchObject(both({ code: "invalid_input" }));
    });
});
