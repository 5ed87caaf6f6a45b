// Knowledge bases: the first search after a start, what their work costs other callers, and the memory of small ones.
import { hash } from "node:crypto";
import { withToken } from "../test/support/client.ts";
import { longestReadDuring } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { withDatabases } from "./databases.ts";
import { median, memoryOf, p50, report, timed } from "./measure.ts";

const DOCUMENT_LENGTH = 100_000;

/** Made-up words, from the most common to the rarest. The common ones are the shortest. */
const WORDS = Array.from({ length: 60_000 }, (_, rank) => {
  const bytes = hash("sha256", String(rank), "buffer").subarray(0, 2 + Math.log(rank + 1) * 0.7);
  return String.fromCharCode(...bytes.map((byte) => 97 + (byte % 26)));
});

/** Writes Markdown whose words follow Zipf's law, as those of real prose do. Its last sentence is its own. */
function prose(number, length) {
  let seed = number + 1;
  function nextWord() {
    seed = (seed * 48_271) % 2_147_483_647;
    return WORDS[Math.floor(WORDS.length ** (seed / 2_147_483_647))];
  }
  const words = (count) => Array.from({ length: count }, nextWord).join(" ");
  let text = "";
  while (text.length < length) text += `## ${words(3)}\n\n${words(90)}.\n\n${words(90)}.\n\n`;
  return `${text}Order PO-${1000 + number} is late.`;
}

async function addBase(product, name) {
  const path = `/orgs/bench/connections/${name}`;
  await product.admin.post("/orgs/bench/connections", { name, kind: "knowledge" });
  await product.admin.post(`${path}/operations/search/enable`, { input: { query: "order" } });
  return {
    upload: (number, text) => product.admin.post(`${path}/documents`, { name: `${number}.md`, text }),
    remove: ({ id }) => product.admin.ok("DELETE", `${path}/documents/${id}`),
    /** Searches for a document's order number among other words, and checks that the document comes first. */
    async search(number, ranks) {
      const { output } = await withToken(product, product.token).post("/orgs/bench/calls", {
        operation: `${name}.search`,
        input: { query: `${ranks.map((rank) => WORDS[rank]).join(" ")} PO-${1000 + number}` },
      });
      if (output.passages[0].document !== `${number}.md`) throw new Error(`Document ${number} did not come first.`);
    },
  };
}

const USUAL_WORDS = [30, 250, 900, 7000];
const COMMON_WORDS = Array.from({ length: 20 }, (_, at) => at + 1);

/** Returns the longest that a read of another connection takes while `work` goes on. */
const longestWait = (product, work) => longestReadDuring(product, work).then(Math.round);

async function largeBase(store, system, env) {
  const product = await startCountersign(system.url, undefined, env);
  try {
    const base = await addBase(product, "library");
    await product.goLive("clerk", ["library", "finance"]);
    const uploads = [];
    for (const megabytes of [10, 40]) {
      while (uploads.length * DOCUMENT_LENGTH < megabytes * 1e6) {
        const text = prose(uploads.length, DOCUMENT_LENGTH);
        uploads.push(await timed(() => base.upload(uploads.length, text)));
      }
      await product.halt();
      await product.resume();
      const search = () => base.search(7, USUAL_WORDS);
      const [first, later] = [await timed(search), await p50(search, 21)];
      report(`First search of ${megabytes} MB on ${store}, ms`, first, ["a later one", later], { atMost: 50 });
    }
    console.log(`Uploading 100 KB, p50: ${Math.round(median(uploads))} ms`);
    const [number, text] = [uploads.length, prose(uploads.length, 5e6)];
    const searching = await longestWait(product, () => p50(() => base.search(7, COMMON_WORDS), 5));
    const uploading = await longestWait(product, () => base.upload(number, text).then(base.remove));
    console.log(`Longest wait of another read during searches of the 20 most common words: ${searching} ms`);
    console.log(`Longest wait of another read while 5 MB are uploaded and deleted: ${uploading} ms`);
  } finally {
    await product.stop();
  }
}

async function tinyBases(system) {
  const product = await startCountersign(system.url);
  try {
    const names = Array.from({ length: 41 }, (_, at) => `tiny${at}`);
    const [first, ...others] = await Array.fromAsync(names, (name) => addBase(product, name));
    for (const base of [first, ...others]) await base.upload(0, prose(0, 1000));
    await product.goLive("clerk", names);
    await product.halt();
    await product.resume();
    await p50(() => first.search(0, USUAL_WORDS), 40);
    const before = memoryOf(product.pid);
    for (const base of others) await base.search(0, USUAL_WORDS);
    const each = (memoryOf(product.pid) - before) / others.length;
    report("Memory for each of forty tiny knowledge bases, MiB", each, ["against", 1], { atMost: 1 });
  } finally {
    await product.stop();
  }
}

export async function knowledge(system) {
  await tinyBases(system);
  await largeBase("SQLite", system);
  await withDatabases(async (newDatabase) => largeBase("PostgreSQL", system, (await newDatabase()).env));
}
