import { expect, test } from "vitest";
import { newOrganization } from "./support/organization.ts";
import { warmProduct } from "./support/product.ts";

const product = warmProduct("sqlite");

/** A knowledge base with the given documents, as an agent uses it. */
async function library(documents) {
  const org = await newOrganization(product);
  const kb = `${org.base}/connections/kb`;
  await org.admin.post(`${org.base}/connections`, { name: "kb", kind: "knowledge" });
  for (const [name, text] of Object.entries(documents)) await org.admin.post(`${kb}/documents`, { name, text });
  await org.admin.post(`${kb}/operations/search/enable`, { input: { query: "price" } });
  await org.admin.post(`${kb}/operations/getDocument/enable`, { input: { document: Object.keys(documents)[0] } });
  await org.goLive("clerk", ["kb"]);
  const agent = await org.agentToken("clerk");
  const call = async (operation, input) =>
    (await agent.request("POST", `${org.base}/calls`, { operation: `kb.${operation}`, input })).body.output;
  return { call, best: async (query) => (await call("search", { query })).passages[0] };
}

const repeated = (count, write) => Array.from({ length: count }, (_, at) => write(at)).join("\n");

test("a page's style sheet is applied, and a passage deep in a clause names the clause", async () => {
  const filler = "Records are kept for inspection. ".repeat(35);
  const { call, best } = await library({
    "terms.html": `<style>.old{text-decoration: line-through} ol{counter-reset: n} li{display: block}
      li:before{counter-increment: n; content: counters(n, ".")} .a li:before{content: "(" counter(n, lower-alpha) ")"}</style>
      <ol><li>Fees<ol><li>The price is <span class=old>12</span> 9 for:<ol class=a>
      <li><p>${filler}</p><li><p>${filler}</p><li><p>${filler}Pallets hold 10<sup>3</sup> bolts.</p></ol></ol></ol>`,
  });
  expect(await best("pallets")).toMatchObject({ clause: "1.1(c)", text: expect.stringContaining("10³ bolts") });
  expect(await call("getDocument", { document: "terms.html" })).toMatchObject({
    text: expect.stringContaining("1.1 The price is ~~12~~ 9"),
    warnings: [],
  });
});

test("a note's mark is not searched as a digit of the number before it", async () => {
  const { best } = await library({ "fees.md": "The price is 500<sup>1</sup> for each m<sup>2</sup>." });
  expect(await best("5001")).toBeUndefined();
  for (const query of ["500", "m2", "m²"]) expect(await best(query), query).toMatchObject({ document: "fees.md" });
});

test("a code ranks its own row first, however it is written and whatever words surround it", async () => {
  const rows = repeated(300, (at) => `${"KLM"[at % 3]}-${100 + Math.floor(at / 3)},Bolt type K,${at > 99 ? 110 : 50}`);
  const { best } = await library({
    "list.csv": `Article,Name,Pack\n${rows}`,
    "faq.md": "# The price of an article\n\nThe price of an article of type K is for a pack of 110.",
  });
  for (const query of ["K-110", "k110", "K 110", "what is the price of article K-110?"])
    expect((await best(query)).text, query).toContain("K-110 | Bolt");
});

test("a name outranks the common words of a question", async () => {
  const { best } = await library({
    "faq.md": repeated(12, (at) => `# Who is who ${at}\n\nThe contact person is responsible. Wer ist das?`),
    "staff.txt": `${"The department has grown steadily. ".repeat(25)}Hans Müller heads purchasing.`,
  });
  for (const query of ["who is Mueller", "wer ist mueller", "is Mueller the responsible contact person?"])
    expect((await best(query)).document, query).toBe("staff.txt");
});
