// Plain-language requests to GitHub's API, each with the operations that answer it. Both lists were written before the
// search was, and neither may be edited to suit it.

export const REQUESTS = [
  ["create issue", "issues/create"],
  ["list the open pull requests of a repository", "pulls/list"],
  ["merge a pull request", "pulls/merge"],
  ["add a comment to an issue", "issues/create-comment"],
  ["get the contents of a file in a repo", "repos/get-content"],
  ["list branches", "repos/list-branches"],
  ["who am I logged in as", "users/get-authenticated"],
  ["publish a new release", "repos/create-release"],
  ["add labels to an issue", "issues/add-labels"],
  ["close an issue", "issues/update"],
  ["search for code", "search/code"],
  ["list members of an organization", "orgs/list-members"],
  ["re-run a failed workflow", "actions/re-run-workflow", "actions/re-run-workflow-failed-jobs"],
  ["trigger a workflow manually", "actions/create-workflow-dispatch"],
  ["show the files changed in a pull request", "pulls/list-files"],
  ["delete a repository", "repos/delete"],
  ["fork a repo", "repos/create-fork"],
  ["ask someone to review a pull request", "pulls/request-reviewers"],
  ["star a repository", "activity/star-repo-for-authenticated-user"],
  ["compare two commits", "repos/compare-commits"],
];

/** No change may be made for the sake of one of these, so that they show whether a change carries over. */
export const HELD_OUT = [
  ["open a pull request", "pulls/create"],
  ["what is the latest release", "repos/get-latest-release"],
  ["invite a collaborator to a repository", "repos/add-collaborator"],
  ["remove a label from an issue", "issues/remove-label"],
  ["recent commits of a repo", "repos/list-commits"],
  ["cancel a running workflow", "actions/cancel-workflow-run"],
  ["rename a branch", "repos/rename-branch"],
  ["make a gist", "gists/create"],
  ["assign people to an issue", "issues/add-assignees"],
  ["check my rate limit", "rate-limit/get"],
  ["which teams does the organization have", "teams/list"],
  ["set up a webhook on a repository", "repos/create-webhook"],
  ["download workflow run logs", "actions/download-workflow-run-logs"],
  ["fetch the readme", "repos/get-readme"],
  ["edit a milestone", "issues/update-milestone"],
  ["see my notifications", "activity/list-notifications-for-authenticated-user"],
  ["find repositories by keyword", "search/repos"],
  ["transfer a repository to another owner", "repos/transfer"],
  ["lock the conversation on an issue", "issues/lock"],
  ["list dependabot alerts for a repository", "dependabot/list-alerts-for-repo"],
];
