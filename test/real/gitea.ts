// A real Gitea for one test, and an organization that is connected to it.
import { onTestFinished } from "vitest";
import { newOrganization } from "../support/organization.ts";
import { runGitea } from "./gitea-server.ts";

export async function startGitea() {
  const gitea = await runGitea();
  onTestFinished(gitea.stop);
  return gitea;
}

export async function connect(product, gitea) {
  const org = await newOrganization(product);
  const credential = { type: "header", name: "Authorization", value: `token ${gitea.token}` };
  await org.admin.post(`${org.base}/connections`, { name: "gitea", kind: "api", address: gitea.url, credential });
  const connection = `${org.base}/connections/gitea`;
  return { org, connection, found: await org.admin.post(`${connection}/discover`) };
}
