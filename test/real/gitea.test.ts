// Against a server that others wrote: a real Gitea on loopback, offline, whose description is Swagger 2.0.
import { expect, test } from "vitest";
import { rank } from "../../src/runs/guide/ranking/rank.ts";
import { indexDescription } from "../corpus/requests.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { sharedProduct } from "../support/product.ts";
import { connect, startGitea } from "./gitea.ts";

const product = sharedProduct("sqlite");

test("Discover lists Gitea's operations, and an agent lists issues and creates one only after approval", async () => {
  const gitea = await startGitea();
  await gitea.api("/user/repos", { name: "ledger" });
  await gitea.api("/repos/books/ledger/issues", { title: "There before" });
  const titles = async () => (await gitea.api("/repos/books/ledger/issues")).map(({ title }) => title).toSorted();

  const { org, connection, found } = await connect(product, gitea);
  const { paths } = await (await fetch(`${gitea.url}/swagger.v1.json`)).json();
  const described = Object.values(paths).flatMap((item) => Object.values(item).map(({ operationId }) => operationId));
  expect(described.length).toBeGreaterThan(400);
  expect(found).toMatchObject({ url: `${gitea.url}/swagger.v1.json`, found: described.length });
  expect(found.added).toEqual(expect.arrayContaining(described.filter((name) => /^\w+$/.test(name))));

  const repository = { owner: "books", repo: "ledger" };
  expect((await org.admin.post(`${connection}/operations/issueListIssues/enable`, { input: repository })).state).toBe(
    "enabled",
  );
  const proof = await org.admin.post(`${connection}/operations/issueCreateIssue/enable`, {
    input: { ...repository, body: { title: "The proof" } },
    class: "low",
  });
  expect(await titles()).toEqual(["There before"]);
  await org.approve(proof);
  await org.goLive("triager", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("triager")).token);

  const listed = await callTool(client, "gitea__issueListIssues", { ...repository, state: "open", limit: 10 });
  expect(listed.output.map(({ title }) => title).toSorted()).toEqual(["The proof", "There before"]);
  const write = await callTool(client, "gitea__issueCreateIssue", {
    ...repository,
    body: { title: "Überfällig: INV-4471" },
  });
  expect([write.status, await titles()]).toEqual(["pending", ["The proof", "There before"]]);
  expect((await org.approve(write)).body).toMatchObject({ status: "sent", output: { number: 3 } });
  expect(await titles()).toEqual(["The proof", "There before", "Überfällig: INV-4471"]);
});

test("a search for closing a ticket or an issue finds editing first, though the agent may also delete", async () => {
  const gitea = await startGitea();
  await gitea.api("/user/repos", { name: "ledger" });
  for (const title of ["To edit", "To delete"]) await gitea.api("/repos/books/ledger/issues", { title });
  const { org, connection } = await connect(product, gitea);
  const enable = (operation, input) =>
    org.admin.post(`${connection}/operations/${operation}/enable`, {
      input: { owner: "books", repo: "ledger", ...input },
    });
  await enable("issueListIssues");
  await enable("issueGetIssue", { index: 1 });
  await org.approve(await enable("issueCreateIssue", { body: { title: "The proof" } }));
  await org.approve(await enable("issueCreateComment", { index: 1, body: { body: "The proof" } }));
  await org.approve(await enable("issueEditIssue", { index: 1, body: { state: "closed" } }));
  await org.approve(await enable("issueDelete", { index: 2 }));
  await org.goLive("triager", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("triager")).token);
  const first = async (search) => (await callTool(client, "guide", { search })).operations[0].name;
  expect(await Array.fromAsync(["close a ticket", "close an issue", "delete an issue"], first)).toEqual([
    "gitea.issueEditIssue",
    "gitea.issueEditIssue",
    "gitea.issueDelete",
  ]);

  // The same among all of Gitea's operations, which would take too long to prove one by one.
  const { held, index } = await indexDescription(`${gitea.url}/swagger.v1.json`);
  expect(held.length).toBeGreaterThan(400);
  for (const request of ["close a ticket", "close an issue"])
    expect(rank(index, held, request, 1).found).toMatchObject([{ name: "issueEditIssue" }]);
});

test("an agent opens 25 issues and comments on each, and one approval sends all 50, each comment on its own issue", async () => {
  const gitea = await startGitea();
  await gitea.api("/user/repos", { name: "ledger" });
  const { org, connection } = await connect(product, gitea);
  const repository = { owner: "books", repo: "ledger" };
  for (const [operation, input] of Object.entries({
    issueCreateIssue: { body: { title: "The proof" } },
    issueCreateComment: { index: 1, body: { body: "About The proof" } },
  }))
    await org.approve(
      await org.admin.post(`${connection}/operations/${operation}/enable`, { input: { ...repository, ...input } }),
    );
  await org.goLive("triager", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("triager")).token);

  const code = `const repository = ${JSON.stringify(repository)};
    await Promise.all(Array.from({ length: 25 }, async (_, n) => {
      const issue = await api.gitea.issueCreateIssue({ ...repository, body: { title: "Invoice " + n } });
      await api.gitea.issueCreateComment({ ...repository, index: writes.ref(issue, "number"), body: { body: "About Invoice " + n } });
    }));`;
  const { runId, status } = await callTool(client, "run", { code });
  const listIssues = () => gitea.api("/repos/books/ledger/issues?limit=50");
  const { steps } = await org.admin.get(`${org.base}/plans/${runId}`);
  expect([status, steps.length, (await listIssues()).length]).toEqual(["succeeded", 50, 1]);

  const writes = steps.map(({ writeId, digest }) => ({ writeId, digest }));
  const { results } = await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes });
  expect(results.map(({ write }) => write.status)).toEqual(Array(50).fill("sent"));
  const issues = await listIssues();
  expect(issues).toHaveLength(26);
  for (const { number, title } of issues) {
    const comments = await gitea.api(`/repos/books/ledger/issues/${number}/comments`);
    expect(comments.map(({ body }) => body)).toEqual([`About ${title}`]);
  }
});

test("the first milestone with no date stops only the function that does not allow for a null", async () => {
  const gitea = await startGitea();
  await gitea.api("/user/repos", { name: "ledger" });
  await gitea.api("/repos/books/ledger/milestones", { title: "Close", due_on: "2027-03-31T00:00:00Z" });
  const { org, connection } = await connect(product, gitea);
  const input = { owner: "books", repo: "ledger" };
  await org.admin.post(`${connection}/operations/issueGetMilestonesList/enable`, { input });
  const listing = (due) => ({
    source: `export default async () => (await api.gitea.issueGetMilestonesList(${JSON.stringify(input)})).map((m) => ${due})`,
  });
  await org.publish("functions/lenient", listing('m.due_on ?? "none"'));
  await org.publish("functions/strict", listing("m.due_on.slice(0, 10)"));
  await org.goLive("planner", ["functions.lenient", "functions.strict"]);
  const agent = await org.agentToken("planner");
  const call = async (name) =>
    (await agent.request("POST", `${org.base}/calls`, { operation: `functions.${name}`, input: {} })).body;
  for (let calls = 0; calls < 20; calls++) await call("lenient");

  await gitea.api("/repos/books/ledger/milestones", { title: "Some day" });
  expect((await call("lenient")).output).toContain("none");
  expect((await call("strict")).code).toBe("unusable");
  const { verdict } = await org.admin.get(`${org.base}/functions/lenient`);
  expect(verdict).toMatchObject({ status: "usable", warnings: [expect.stringContaining("allows for null")] });
});
