// The parsers that we wrote, on damaged input. Each gives a result or one of our own errors, and nothing else.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { lineageOfFunction } from "../src/impact/lineage/of-function.ts";
import { matchRoute } from "../src/kinds/builtins/routes.ts";
import { readMarkdown } from "../src/kinds/knowledge/formats/markdown.ts";
import { readEvents } from "../src/kinds/mcp/protocol/events.ts";
import { readAddress } from "../src/kinds/postgres/address.ts";
import { readStatement } from "../src/kinds/postgres/statement.ts";
import { GLOBALS } from "../src/kinds/registry.ts";
import { listBindings } from "../src/platform/binding-syntax.ts";
import { CountersignError } from "../src/platform/errors.ts";
import { createRedactor } from "../src/platform/redaction.ts";
import { searchTerms } from "../src/platform/search-terms.ts";
import { bind } from "../src/runs/scripts/bindings.ts";
import { readSource } from "../src/sandbox/source/read.ts";
import { stripped } from "../src/shapes/identifiers.ts";
import { sentenceFrom } from "../src/writes/sentence.ts";
import { read } from "./support/operations.ts";
import { DESCRIPTION } from "./support/system.ts";

const RUNS = Number(process.env.FUZZ_RUNS ?? 150);
const ODD = [
  ...`"'\\/{}[]()<>:;,.?&=%$#@*-+ \t\n\r\0`,
  "\uD800",
  "\uFEFF",
  "é",
  "__proto__",
  "%2e",
  "1e999",
  "{{",
  "$$",
  "null",
];

const damaged = (text) =>
  fc
    .array(fc.tuple(fc.nat(text.length), fc.nat(3), fc.constantFrom("", ...ODD)), { minLength: 1, maxLength: 4 })
    .map((edits) => edits.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text));

const SOURCE = `export default async function ({ id }: { id: string }) {
  const { lines = [], ...rest } = await api.finance.getInvoice({ id });
  return lines.filter((l) => l.sum > 0).map(({ sum }) => [sum, rest?.["due"]]);
}`;
const ROUTES = [{ match: "* /Invoice/{id}", when: (fields) => fields.length > 9, leftToPerson: "Do it there." }];

const PARSERS = {
  "a Postgres address": ["postgres://clerk:p%40ss@db.example:5432/books?sslmode=verify-full", readAddress],
  "a statement": ["select $a$:x$a$, 'b''c', e'\\'' /* :y */ from t where id = :id::int -- :z", readStatement],
  "an event stream": [
    "event: a\r\ndata: b\n\n: c\ndata\n\n",
    (text) => Array.fromAsync(readEvents([Buffer.from(text)], 1)),
  ],
  "a binding": [
    "Ask {{a.b[0].c?}} of {{ input.id }}",
    (text) => [listBindings(text), bind(text, { a: { b: [] }, input: { id: 1 } })],
  ],
  "a sentence": ["Pay {{body.amount}} to {{ to }}", (text) => sentenceFrom(text, { to: text })],
  Markdown: ["---\ntitle: A\n---\n# One\n```\n# no\n```\nTwo\n===\n", readMarkdown],
  "search terms": ["Zahlungs-\nziel 会計 ｶﾞ 30 days", searchTerms],
  "a kept response": [
    "Mail a.b@c.example, +49 30 1234567, DE89 3704 0044 0532 0130 00",
    (text) => stripped({ [text]: text }),
  ],
  "an echo": ["key%2Done &amp; key-one\\u0041", createRedactor(["key-one-two"]).text],
  "a provider's route": [
    '/api//Invoice/%2531;a?b[c]=1 {"d":[{"e":1}]} Content-Disposition: form-data; name="f"\r\n\r\ng',
    (text) => matchRoute(ROUTES, { method: "PUT", url: `https://books.example/${text}/Invoice/1`, body: text }),
  ],
  "a function": [SOURCE, (text) => [readSource(text, GLOBALS), lineageOfFunction(text, (key) => ({ key }))]],
};

async function outcomeOf(parse, input) {
  try {
    await parse(input);
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return "refused";
  }
  return "read";
}

test.each(Object.entries(PARSERS))(
  "%s is read or refused, however it is damaged or drawn out",
  async (_name, [sample, parse]) => {
    expect(await outcomeOf(parse, sample)).toBe("read");
    await fc.assert(
      fc.asyncProperty(damaged(sample), async (text) => void (await outcomeOf(parse, text))),
      { seed: 11, numRuns: RUNS },
    );
    // One that took time by the square of its input would not end.
    for (const unit of ["{{", " ", "a.", "'", "%25"])
      await outcomeOf(parse, `${sample.slice(0, 9)}${unit.repeat(150_000 / unit.length)}!`);
  },
);

const pathsIn = (value, path = []) =>
  value instanceof Object
    ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))]
    : [path];

test("a description with a wrong value anywhere is read or refused", async () => {
  const wrong = fc.constantFrom(null, 7, "", "x", true, [], [null], {}, { $ref: "#" }, { $ref: 7 }, { type: "array" });
  const place = fc.constantFrom(...pathsIn(DESCRIPTION).slice(1));
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(place, wrong, fc.constantFrom("openapi", "swagger"), async (path, value, dialect) => {
      const { openapi, ...rest } = JSON.parse(JSON.stringify(DESCRIPTION));
      const description = dialect === "swagger" ? { swagger: "2.0", ...rest } : { openapi, ...rest };
      path.slice(0, -1).reduce((node, key) => node[key], description)[path.at(-1)] = value;
      outcomes.add(await outcomeOf(read, JSON.stringify(description)));
    }),
    { seed: 11, numRuns: RUNS * 3 },
  );
  expect(outcomes).toEqual(new Set(["read", "refused"]));
});
