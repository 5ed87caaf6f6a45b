// How many bytes a model must read for the same jobs on a real Gitea, beside Executor. An answer counts once, as its text.
import { join } from "node:path";
import { runGitea } from "../test/real/gitea-server.ts";
import { enableMaintainerOperations, REPOSITORY } from "../test/real/maintainer.ts";
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { startExecutor } from "./executor.ts";
import { report } from "./measure.ts";
import { expectEach, ORG } from "./payments.ts";
import { installed } from "./peers.ts";

const WRITES = 25;
/** Gitea's largest page. */
const LISTED = 50;
const KB = 1000;

const input = (more) => JSON.stringify({ ...REPOSITORY, ...more });
const resultOf = (response) => JSON.parse(response.replace(/^[^{]*/, "")).result;

/** A client that counts the bytes of the answers that it gets. */
async function countingClient(server) {
  const client = await toolCaller(server);
  let bytes = 0;
  return {
    close: client.close,
    async list() {
      bytes += Buffer.byteLength(JSON.stringify(resultOf(await client.list()).tools));
    },
    async call(name, values) {
      const { content, structuredContent, isError } = resultOf(await client.call(name, values));
      if (isError) throw new Error(`${name} failed: ${content[0].text}`);
      bytes += Buffer.byteLength(content[0].text);
      return structuredContent;
    },
    async count(job) {
      bytes = 0;
      await job();
      return bytes;
    },
  };
}

const openIssues = (call) =>
  `const made = []; for (let n = 0; n < ${WRITES}; n++) made.push(await ${call}({ ...${input()}, body: { title: "Late " + n } }));`;

async function ours(product, gitea) {
  const { admin } = product;
  const credential = { type: "header", name: "Authorization", value: `token ${gitea.token}` };
  await admin.post(`${ORG}/connections`, { name: "gitea", kind: "api", address: gitea.url, credential });
  await admin.post(`${ORG}/connections/gitea/discover`);
  const approve = ({ writeId, digest }) => admin.request("POST", `${ORG}/writes/${writeId}/approve`, { digest });
  await enableMaintainerOperations(gitea, { admin, approve }, `${ORG}/connections/gitea`);
  await product.goLive("clerk", ["gitea"]);
  const client = await countingClient(product);
  return {
    ...client,
    async findAndExplain() {
      await client.call("guide", { search: "close an issue" });
      await client.call("guide", { explain: "api.gitea.issueEditIssue" });
    },
    async listIssues() {
      const { result } = await client.call("gitea__issueListIssues", { ...REPOSITORY, limit: LISTED });
      if (!result.shape.includes(`${LISTED} items`)) throw new Error(`Not the list: ${result.shape}`);
    },
    async openIssues() {
      const { writes } = await client.call("run", { code: `${openIssues("api.gitea.issueCreateIssue")} return made;` });
      expectEach(writes, WRITES, ({ status }) => status === "pending");
    },
  };
}

async function theirs(executor, gitea) {
  // Executor reads only OpenAPI 3, and Gitea serves Swagger 2.
  const { convertUrl } = (await import(join(installed("swagger2openapi@7.0.8"), "swagger2openapi/index.js"))).default;
  const { openapi } = await convertUrl(`${gitea.url}/swagger.v1.json`, { patch: true, warnOnly: true });
  const spec = { kind: "blob", value: JSON.stringify(openapi) };
  await executor.request("POST", "/openapi/specs", { spec, slug: "gitea", baseUrl: `${gitea.url}/api/v1` });
  await executor.connect("gitea", `token ${gitea.token}`, "apikey-3");
  const client = await countingClient(executor);
  const execute = (code) => client.call("execute", { code });
  const issue = "gitea.org.main.issue";
  return {
    ...client,
    async findAndExplain() {
      await execute('return await tools.search({ query: "close an issue", limit: 8 })');
      await execute(`return await tools.describe.tool({ path: "${issue}.issueEditIssue" })`);
    },
    async listIssues() {
      const { result } = await execute(
        `return (await tools.${issue}.issueListIssues(${input({ limit: LISTED })})).data`,
      );
      expectEach(result, LISTED, ({ title }) => title);
    },
    async openIssues() {
      // It pauses at each write until the model resumes it. Its code returns only the numbers, which is in its favour.
      let answer = await execute(
        `${openIssues(`tools.${issue}.issueCreateIssue`)} return made.map((each) => each.data.number);`,
      );
      while (answer.executionId)
        answer = await client.call("resume", { executionId: answer.executionId, action: "accept" });
      expectEach(answer.result, WRITES, Number.isInteger);
    },
  };
}

/** Each job, with the most bytes that it may take. */
const JOBS = [
  ["The tool list, with 30 operations", "list", 15 * KB],
  ["Finding how to close an issue, with its types", "findAndExplain"],
  [`Listing ${LISTED} issues`, "listIssues", 4 * KB],
  [`Asking for ${WRITES} writes`, "openIssues", 3 * KB],
];

export async function bytes(system) {
  const [gitea, product, executor] = [await runGitea(), await startCountersign(system.url), await startExecutor()];
  try {
    const [our, their] = [await ours(product, gitea), await theirs(executor, gitea)];
    for (let n = 0; n < LISTED; n++) await gitea.api("/repos/books/ledger/issues", { title: `Invoice ${n} is late` });
    report("guide, bytes", await our.count(() => our.call("guide", {})), ["the limit", 4 * KB], { atMost: 1 });
    for (const [name, job, limit] of JOBS) {
      const [ourBytes, theirBytes] = [await our.count(our[job]), await their.count(their[job])];
      if (limit) report(`${name}, bytes`, ourBytes, ["the limit", limit], { atMost: 1 });
      else console.log(`${name}, bytes: ${ourBytes}`);
      console.log(`  Executor: ${theirBytes}. Ratio ${(ourBytes / theirBytes).toPrecision(2)}`);
    }
    await Promise.all([our.close(), their.close()]);
  } finally {
    await Promise.all([product.stop(), executor.stop(), gitea.stop()]);
  }
}
