// The 30 Gitea operations that an agent needs to look after a repository. They were chosen by use, and not by size.
// The benchmark uses this file too, so it imports nothing.

export const REPOSITORY = { owner: "books", repo: "ledger" };

const text = (content) => Buffer.from(content).toString("base64");

/** Each operation with the input that proves it. A proof may rest on earlier ones, and on their outputs. */
const PROOFS = {
  issueCreateLabel: () => ({ body: { name: "overdue", color: "#cc0000" } }),
  issueListLabels: () => ({}),
  issueCreateMilestone: () => ({ body: { title: "March" } }),
  issueGetMilestonesList: () => ({}),
  issueEditMilestone: (outputs) => ({ id: String(outputs.issueCreateMilestone.id), body: { description: "Close" } }),
  issueCreateIssue: () => ({ body: { title: "The proof" } }),
  issueListIssues: () => ({}),
  issueGetIssue: () => ({ index: 1 }),
  issueEditIssue: () => ({ index: 1, body: { body: "Edited" } }),
  issueAddLabel: (outputs) => ({ index: 1, body: { labels: [outputs.issueCreateLabel.id] } }),
  issueRemoveLabel: (outputs) => ({ index: 1, id: outputs.issueCreateLabel.id }),
  issueCreateComment: () => ({ index: 1, body: { body: "A comment" } }),
  issueGetComments: () => ({ index: 1 }),
  issueEditComment: (outputs) => ({ id: outputs.issueCreateComment.id, body: { body: "Edited" } }),
  issueCreateIssueAttachment: () => ({
    index: 1,
    body: { attachment: { base64: text("Total: 119"), filename: "invoice.txt" } },
  }),
  issueListIssueAttachments: () => ({ index: 1 }),
  repoCreateFile: () => ({ filepath: "notes.txt", body: { content: text("One"), new_branch: "notes" } }),
  repoUpdateFile: (outputs) => ({
    filepath: "notes.txt",
    body: { content: text("Two"), branch: "notes", sha: outputs.repoCreateFile.content.sha },
  }),
  repoGetContents: () => ({ filepath: "README.md" }),
  repoGetRawFile: () => ({ filepath: "README.md" }),
  repoCreatePullRequest: () => ({ body: { title: "Notes", head: "notes", base: "main" } }),
  repoListPullRequests: () => ({}),
  repoGetPullRequest: () => ({ index: 2 }),
  repoGetPullRequestFiles: () => ({ index: 2 }),
  repoCreateRelease: () => ({ body: { tag_name: "v1" } }),
  repoListReleases: () => ({}),
  repoGetLatestRelease: () => ({}),
  repoCreateReleaseAttachment: (outputs) => ({
    id: outputs.repoCreateRelease.id,
    body: { attachment: { base64: text("Notes"), filename: "notes.txt" } },
  }),
  repoListReleaseAttachments: (outputs) => ({ id: outputs.repoCreateRelease.id }),
  repoMergePullRequest: () => ({ index: 2, body: { Do: "merge" } }),
};

export const MAINTAINER_OPERATIONS = Object.keys(PROOFS);

/** Creates the repository in a new Gitea, and enables the 30 operations with real proofs. */
export async function enableMaintainerOperations(gitea, org, connection) {
  await gitea.api("/user/repos", { name: REPOSITORY.repo, auto_init: true, default_branch: "main" });
  const outputs = {};
  for (const [name, inputOf] of Object.entries(PROOFS)) {
    const input = { ...REPOSITORY, ...inputOf(outputs) };
    const proof = await org.admin.post(`${connection}/operations/${name}/enable`, { input });
    if (!proof.writeId) continue;
    const { body } = await org.approve(proof);
    if (body.status !== "sent") throw new Error(`The proof of ${name} was not sent: ${JSON.stringify(body)}`);
    outputs[name] = body.output;
  }
}
