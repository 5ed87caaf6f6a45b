// Finding an operation among all of GitHub's, beside Executor.
import { toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { startExecutor } from "./executor.ts";
import { OPERATIONS, withGithub } from "./github.ts";
import { interleaved, median, report, timed } from "./measure.ts";
import { HELD_OUT, REQUESTS } from "./requests.ts";

const letters = (name) => name.toLowerCase().replace(/[^a-z\d]/g, "");

async function ours(product, system, url) {
  const { admin } = product;
  await admin.post("/orgs/bench/connections", { name: "github", kind: "api", address: system.url });
  await admin.post("/orgs/bench/connections/github/discover", { url });
  product.enableUnproved();
  await product.goLive("clerk", ["github"]);
  const client = await toolCaller(product);
  const result = async (input) => JSON.parse(await client.call("guide", input)).result.structuredContent;
  const [{ operations }] = (await result({})).namespaces;
  if (operations !== OPERATIONS) throw new Error(`The agent holds ${operations} operations, not ${OPERATIONS}.`);
  const find = async (search) => (await result({ search })).operations.map(({ name }) => name.split(".")[1]);
  return { ...client, find };
}

async function theirs(executor, system, url) {
  await executor.addSpec("github", url, system.url);
  await executor.connect("github", "the-benchmark-key");
  const client = await toolCaller(executor);
  async function find(query) {
    const code = `return (await tools.search(${JSON.stringify({ query, limit: 8 })})).items.map(({ path }) => path)`;
    const paths = (await client.call("execute", { code })).match(/(?<=github\.org\.main\.)[\w.]+/g);
    return [...new Set(paths)];
  }
  return { ...client, find };
}

async function missedOf({ find }, requests) {
  const missed = [];
  for (const [request, ...right] of requests) {
    const top = (await find(request)).slice(0, 3).map(letters);
    if (!right.some((name) => top.includes(letters(name)))) missed.push(request);
  }
  return missed;
}

export const search = (system) =>
  withGithub(async (url) => {
    const [product, executor] = [await startCountersign(system.url), await startExecutor()];
    try {
      const both = [await ours(product, system, url), await theirs(executor, system, url)];
      report("The tool list, bytes", Buffer.byteLength(await both[0].list()), ["the limit", 5000], { atMost: 1 });
      console.log(
        `The first search, which builds the index: ${Math.round(await timed(() => both[0].find("issue")))} ms`,
      );
      for (const [name, requests] of Object.entries({ requests: REQUESTS, "held-out requests": HELD_OUT })) {
        const [missed, theirMissed] = [await missedOf(both[0], requests), await missedOf(both[1], requests)];
        const right = requests.length - missed.length;
        const line = `Of ${requests.length} ${name}, right in the top three`;
        if (requests === REQUESTS) report(line, right, ["needed", 18], { atLeast: 1 });
        else console.log(`${line}: ${right}`);
        console.log(`  Executor: ${requests.length - theirMissed.length}. We missed: ${missed.join("; ") || "none"}`);
      }
      const [our, their] = await interleaved(both, 3, async ({ find }) =>
        median(await Array.fromAsync(REQUESTS, ([request]) => timed(() => find(request)))),
      );
      report("A search, p50 in ms", our, ["Executor", their], { atMost: 0.1 });
      await Promise.all(both.map(({ close }) => close()));
    } finally {
      await Promise.all([product.stop(), executor.stop()]);
    }
  });
