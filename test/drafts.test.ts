// Edits start from the live version after a roll-back, and no save overwrites a change that it has not seen.
import { describe, expect, test } from "vitest";
import { callTool, mcpClient } from "./support/mcp.ts";
import { newOrganization, working } from "./support/organization.ts";
import { ENGINES, sharedProduct } from "./support/product.ts";

const LIMITED = { name: "finance.pay", narrow: { properties: { body: { properties: { amount: { maximum: 500 } } } } } };

describe.each(ENGINES)("on %s", (engine) => {
  const product = sharedProduct(engine);

  test("after a roll-back the API, the export and the Builder's tools start from the live version", async () => {
    const org = await working(product);
    const { admin, base } = org;
    const clerk = `${base}/agents/clerk`;
    await org.goLive("clerk", [LIMITED]);
    await org.goLive("clerk", ["finance.pay"]);
    await admin.ok("PUT", clerk, { resources: ["finance"] });
    expect(await admin.get(`${clerk}/activation?version=2`)).toMatchObject({ liveVersion: 3, setsAsideDraft: 4 });
    await admin.post(`${clerk}/activate`, { version: 2 });

    expect(await admin.get(clerk)).toMatchObject({
      version: 2,
      latestVersion: 4,
      draftVersion: null,
      resources: [LIMITED],
    });
    const { configuration, drafts } = await admin.get(`${base}/configuration`);
    expect([configuration.agents[0].resources, drafts]).toEqual([[LIMITED], []]);

    const assistant = await mcpClient(product, (await org.token("admin")).token, "/mcp/admin");
    const draft = (input) => callTool(assistant, "draft", { name: "clerk", ...input });
    expect(await draft({ baseVersion: 4, agent: { instructions: "Be brief." } })).toMatchObject({
      code: "edit_conflict",
    });
    await draft({ agent: { instructions: "Be brief." } });
    expect(await admin.get(clerk)).toMatchObject({ version: 5, draftVersion: 5, resources: [LIMITED] });
    await draft({ discard: "agent" });
    expect(await admin.get(clerk)).toMatchObject({ version: 2, draftVersion: null });

    const stage = { name: "pay", instructions: "Pay it." };
    await admin.ok("PUT", `${base}/scripts/paying`, { stages: [{ ...stage, resources: [LIMITED] }] });
    await draft({ name: "paying", script: { stages: [{ ...stage, resources: ["finance.pay"] }] } });
    expect(await admin.get(`${base}/scripts/paying`)).toMatchObject({ version: 2, stages: [{ resources: [LIMITED] }] });
  });

  test("a draft outlives the activation of a version below it, and is discarded only as it was seen", async () => {
    const org = await newOrganization(product);
    const { admin } = org;
    const path = `${org.base}/functions/answer`;
    const save = (value, rest) =>
      admin.request("PUT", path, { source: `export default async () => ${value}`, ...rest });
    await save(1);
    expect(await admin.code("POST", `${path}/discard`, {})).toBe("invalid_state");
    await admin.post(`${path}/test`);
    await save(2);
    expect(await admin.code("POST", `${path}/activate`, { version: 1, replaces: 2 })).toBe("edit_conflict");
    await admin.post(`${path}/activate`, { version: 1, replaces: null });
    await admin.post(`${path}/activate`, { version: 1, replaces: null });
    expect(await admin.get(path)).toMatchObject({ version: 2, liveVersion: 1 });

    const racing = await Promise.all([save(3, { baseVersion: 2 }), save(4, { baseVersion: 2 })]);
    expect(racing.map(({ body }) => body.code ?? body.version).sort()).toEqual([3, "edit_conflict"]);
    expect((await save(5, { baseVersion: 0 })).body.message).toContain("exists already");
    expect(await admin.code("POST", `${path}/discard`, { version: 2 })).toBe("edit_conflict");
    for (const _press of [1, 2]) expect(await admin.post(`${path}/discard`, { version: 3 })).toEqual({ version: 1 });
    expect((await admin.get(`${path}/versions`)).items).toHaveLength(3);
    expect((await save(6, { baseVersion: 1 })).body.version).toBe(4);
  });

  test("each setting refuses an edit that started from an outdated value, and takes one that names none", async () => {
    const org = await working(product);
    const { admin, base } = org;
    const { userId } = await org.member("reader");
    const channel = await admin.post(`${base}/channels`, { name: "A", kind: "webhook", url: `${org.system.url}/hook` });
    const model = (name) => ({ provider: "openai_compatible", address: org.system.url, model: name });
    const authored = (path) => ({ method: "GET", path });
    const edits = [
      ["PATCH", "/connections/finance", { probeMinutes: 5 }, { probeMinutes: 9 }, { probeMinutes: 60 }],
      [
        "PATCH",
        "/connections/finance",
        { test: { address: org.system.url } },
        { test: null },
        { "test.address": null },
      ],
      ["PATCH", "/connections/finance/operations/pay", { money: true }, { money: false }, { money: false }],
      ["PUT", "/connections/finance/operations/note", authored("/a"), authored("/b"), { version: null }],
      ["PATCH", "", { agentsMd: "Theirs" }, { agentsMd: "Mine" }, { agentsMd: "" }],
      ["PATCH", `/members/${userId}`, { role: "auditor" }, { role: "admin" }, { role: "reader" }],
      ["PUT", "/policy", { name: "A", classes: ["low"] }, { name: "B", classes: ["high"] }, { version: null }],
      ["PUT", "/model", model("a"), model("b"), { setting: null }],
      ["PUT", "/log/retention", { days: 900 }, { days: 400 }, { days: null }],
      ["PATCH", `/channels/${channel.id}`, { name: "B" }, { name: "C" }, { name: "A" }],
      ["PUT", "/my-mail", { events: [] }, { events: ["write.waiting"] }, { events: ["write.unknown"] }],
    ];
    for (const [method, path, theirs, mine, seen] of edits) {
      await admin.ok(method, base + path, theirs);
      const logged = await org.log("kind=change");
      expect(await admin.code(method, base + path, { ...mine, seen }), path).toBe("edit_conflict");
      expect(await org.log("kind=change")).toEqual(logged);
      if (path === "/log/retention") expect((await admin.get(base + path)).days).toBe(900);
      await admin.ok(method, base + path, mine);
    }
    expect(await admin.code("PATCH", org.finance, { probeMinutes: 7, seen: { probeMinutes: 9 } })).toBe("ok");
    expect(await admin.code("PATCH", org.finance, { seen: { probeMinuts: 7 } })).toBe("invalid_input");
  });
});
