// The search index in the store. These tests call it without a server, to reach the moments between its steps.
import { describe, expect, onTestFinished, test } from "vitest";
import { deleteDocument, saveDocument } from "../src/kinds/knowledge/documents.ts";
import { indexJob, withIndex } from "../src/kinds/knowledge/search/indexing.ts";
import { search } from "../src/kinds/knowledge/search/search.ts";
import { loadDump, withDump } from "../src/platform/store/dump.ts";
import { openStore } from "../src/platform/store/open.ts";
import { releasedStore } from "./releases/kept.ts";
import { ENGINES, newStore } from "./support/product.ts";
import { read } from "./support/reading.ts";

async function open({ data, env }) {
  const store = await openStore({ data, databaseUrl: env.COUNTERSIGN_DATABASE_URL });
  onTestFinished(store.close);
  return store;
}

let lastRevision = 1_000_000;
/** Gives a revision that no other test's store has had, since they share their ids and this process's caches. */
const raiseRevision = (db) => db.updateTable("organizations").set({ revision: ++lastRevision }).execute();

/** Upgrades a released store that holds one document. Two of its connections stand in for knowledge bases. */
async function upgraded(engine) {
  const kept = await releasedStore(engine);
  const [{ id: base }, { id: other }] = await kept.sql("select id from connections order by name");
  const layout = JSON.stringify({ sections: [{ start: 0, heading: "Terms", page: null }], parts: [20] });
  await kept.sql(`insert into documents (id, connection_id, name, title, format, size, digest, updated_at, sections, text)
    values ('doc_1', '${base}', 'old.md', 'Old', 'markdown', 1, 'd', 1, '${layout}', 'Invoices are payable')`);
  const store = await open(kept);
  await raiseRevision(store.db);
  const change = (work) => store.transaction((tx) => raiseRevision(tx).then(() => work(tx)));
  async function upload(name, text, { to = base, beforeSaving = async () => {} } = {}) {
    const parsed = await read(name, text);
    return withIndex(store.db, to, { ...parsed, name }, async (ids) => {
      await beforeSaving();
      return change((tx) => saveDocument(tx, to, name, parsed, ids));
    });
  }
  const rows = async () => {
    const tables = ["search_segments", "search_passages", "search_terms"];
    return (await kept.sql(tables.map((table) => `select count(*) from ${table}`).join(" union all "))).flatMap((row) =>
      Object.values(row).map(Number),
    );
  };
  const runJob = indexJob(store.db, new AbortController().signal).run;
  const find = (query, db = store.db) => search(db, base, query, 50);
  return { kept, store, base, other, change, upload, rows, runJob, find };
}

const textsOf = (hits) => hits.map(({ text }) => text);

/** Returns a view of a store that runs `work` once, just after the first statement that reads a table. */
function interrupted(db, table, work) {
  const reading = new Set();
  let isDone = false;
  return db.withPlugin({
    transformQuery({ node, queryId }) {
      if (JSON.stringify(node.from ?? "").includes(table)) reading.add(queryId);
      return node;
    },
    async transformResult({ result, queryId }) {
      if (!reading.has(queryId) || isDone) return result;
      isDone = true;
      await work();
      return result;
    },
  });
}

describe.each(ENGINES)("on %s", (engine) => {
  test("a document of the release is found, and a copy on the other engine gives the same passages and scores", async () => {
    const { store, other, upload, find } = await upgraded(engine);
    expect(await find("invoice")).toMatchObject([
      { document: "old.md", heading: "Terms", text: "Invoices are payable" },
    ]);

    // These exceed what one key, one segment and one statement hold.
    const longWord = "ж".repeat(480);
    const codes = Array.from({ length: 5500 }, (_, at) => `item${at}`);
    await upload("codes.txt", codes.join(" "));
    await upload("odd.txt", `${longWord}а\n\n${"invoice ".repeat(400)}\n\n${"x".repeat(5000)} 𠮷𠮷𠮷 "a\\b"`);
    const queries = ["item", "item5499", "жжж", `${longWord}а`, "xxx", "𠮷𠮷", "payable invoices"];
    const before = await Array.fromAsync(queries, (query) => find(query));
    expect(before.map((hits) => hits.length)).toEqual([41, 1, 1, 1, 5, 1, 5]);

    await upload("elsewhere.txt", "Invoices, items and more payable invoices.", { to: other });
    expect(await Array.fromAsync(queries, (query) => find(query))).toEqual(before);

    const empty = await newStore(ENGINES.find((each) => each !== engine));
    onTestFinished(empty.remove);
    const copy = await open(empty);
    await withDump(store, (dump) => copy.transaction((tx) => loadDump(tx, copy.engine, dump)));
    await raiseRevision(copy.db);
    expect(await Array.fromAsync(queries, (query) => find(query, copy.db))).toEqual(before);
  });

  test("a document that is replaced during a search is found once, in one version", async () => {
    const { store, upload, find } = await upgraded(engine);
    await upload("fees.txt", "The rebate is small.");
    const during = (table, text) => interrupted(store.db, table, () => upload("fees.txt", text));
    expect(textsOf(await find("fee rebate", during("search_terms", "No rebate.")))).toEqual(["No rebate."]);
    expect(textsOf(await find("rebate", during("search_passages", "A rebate.")))).toEqual(["No rebate."]);
    expect(textsOf(await find("rebate"))).toEqual(["A rebate."]);
  });

  test("an upload that fails or is overtaken is never found, and what a stopped node left is deleted", async () => {
    const { kept, base, change, upload, rows, runJob, find } = await upgraded(engine);
    await runJob();
    const indexed = await rows();
    expect(indexed).toEqual([1, 1, 5]);

    async function fail() {
      await runJob();
      expect([await find("rebate"), (await rows())[0]]).toEqual([[], 2]);
      throw new Error("Refused");
    }
    await expect(upload("old.md", "A rebate.", { beforeSaving: fail })).rejects.toThrow("Refused");
    expect(await rows()).toEqual(indexed);

    const expire = () => kept.sql("update search_segments set keep_until = 1").then(runJob);
    await expect(upload("old.md", "A rebate.", { beforeSaving: expire })).rejects.toThrow("was interrupted");
    expect(textsOf(await find("invoice rebate"))).toEqual(["Invoices are payable"]);

    await change((tx) => deleteDocument(tx, base, "doc_1"));
    expect(await find("invoice")).toEqual([]);
    await runJob();
    expect(await rows()).toEqual([0, 0, 0]);
  });
});
