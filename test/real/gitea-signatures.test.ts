import { expect, test } from "vitest";
import { callTool, mcpClient } from "../support/mcp.ts";
import { sharedProduct } from "../support/product.ts";
import { connect, startGitea } from "./gitea.ts";

const product = sharedProduct("sqlite");

test("Gitea's signatures fill a new issue's empty fields and name its user once, and a misspelt input is caught", async () => {
  const gitea = await startGitea();
  await gitea.api("/user/repos", { name: "ledger" });
  await gitea.api("/repos/books/ledger/issues", { title: "There before" });
  const { org, connection } = await connect(product, gitea);
  const repository = { owner: "books", repo: "ledger" };
  const issue = { ...repository, index: 1 };
  for (const [name, input] of Object.entries({ repoGet: repository, issueGetIssue: issue, issueGetComments: issue }))
    await org.admin.post(`${connection}/operations/${name}/enable`, { input });
  await org.goLive("triager", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("triager")).token);

  const { signatures } = await callTool(client, "guide", { explain: "api.gitea" });
  expect(signatures).toContain("assignee: User /* not yet seen */ | null");
  expect(signatures).toMatch(/labels: { color\?: string;[^}]*}\[\] \/\* not yet seen \*\//);
  expect(signatures.match(/\blogin\??: string/g)).toHaveLength(1);
  expect(signatures.length).toBeLessThan(6000);

  const source = 'export default () => api.gitea.issueGetIssue({ owner: "books", repo: "ledger", indx: 1 })';
  const { body } = await org.admin.request("PUT", `${org.base}/functions/issue`, { source });
  expect(body.message).toContain("has no input indx. Did you mean index?");
});
