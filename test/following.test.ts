// Following a write or a run with waitSeconds. On PostgreSQL the follower is on another node than the change.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { withToken } from "./support/client.ts";
import { callTool, mcpClient } from "./support/mcp.ts";
import { working } from "./support/organization.ts";
import { ENGINES, serve, sharedProduct } from "./support/product.ts";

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

  if (engine === "postgres")
    test("a node that stops answers its waits with how things stand", async () => {
      const org = await working(product);
      const node = await serve(product.store);
      onTestFinished(() => node.stop("SIGKILL"));
      const waits = [await follow(org, await org.pay(), { node })];
      expect((await node.stop()).code).toBe(0);
      expect(await waits[0].answers).toMatchObject(both({ status: "pending" }));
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
