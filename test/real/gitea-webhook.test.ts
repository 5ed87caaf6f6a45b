// A real Gitea delivers to a webhook trigger.
import { expect, test } from "vitest";
import { sharedProduct } from "../support/product.ts";
import { connect, startGitea } from "./gitea.ts";

const product = sharedProduct("sqlite");

test("an issue opened in Gitea starts a run, as JSON or as a form, and the run's comment waits for a person", async () => {
  const gitea = await startGitea();
  for (const name of ["json", "form"]) await gitea.api("/user/repos", { name });
  await gitea.api("/repos/books/json/issues", { title: "The proof" });
  const { org, connection } = await connect(product, gitea);
  const comment = (repo, index, body) => ({ owner: "books", repo, index, body: { body } });
  await org.approve(
    await org.admin.post(`${connection}/operations/issueCreateComment/enable`, { input: comment("json", 1, "Proved") }),
  );
  const input = comment(
    "{{input.repository.name}}",
    "{{input.issue.number}}",
    "We have received: {{input.issue.title}}",
  );
  await org.publish("scripts/greet", {
    stages: [{ name: "reply", call: "gitea.issueCreateComment", input }],
    tests: [{ input: { repository: { name: "json" }, issue: { number: 1, title: "A test" } } }],
  });
  const agent = `${org.base}/agents/greeter`;
  await org.admin.ok("PUT", agent, {
    resources: [],
    script: "greet",
    triggers: [{ name: "opened", webhook: { match: { action: "opened" } } }],
  });
  await org.admin.post(`${agent}/activate`, { version: 1 });
  const { url, secret } = await org.admin.post(`${agent}/triggers/opened/secret`);

  const pending = async () => (await org.admin.get(`${org.base}/writes?status=pending`)).items;
  for (const format of ["json", "form"]) {
    const repository = `/repos/books/${format}`;
    await gitea.api(`${repository}/hooks`, {
      type: "gitea",
      active: true,
      events: ["issues"],
      config: { url, secret, content_type: format },
    });
    const { number } = await gitea.api(`${repository}/issues`, { title: "Überfällig: 1 + 1 & more" });
    const comments = async () => (await gitea.api(`${repository}/issues/${number}/comments`)).map(({ body }) => body);
    await expect.poll(pending).toMatchObject([{ requestedBy: { name: "greeter", trigger: "opened" } }]);
    expect(await comments()).toEqual([]);
    await org.approve((await pending())[0]);
    expect(await comments()).toEqual(["We have received: Überfällig: 1 + 1 & more"]);
  }
  // Gitea reports the agent's two comments as well.
  await expect
    .poll(async () => (await org.admin.get(`${agent}/triggers`)).items[0].firings)
    .toMatchObject([{ outcome: "ignored", times: 2 }, { outcome: "started" }, { outcome: "started" }]);
});
