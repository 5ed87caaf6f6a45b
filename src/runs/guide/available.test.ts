import { expect, test } from "vitest";
import { whatThereIs } from "./available.ts";

const held = (connection, name, route = name) => ({
  ...{ name: `api.${connection}.${name}`, reference: `${connection}.${name}` },
  ...{ summary: `About\n${name}`, operation: { route } },
});
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test("a few operations are all listed, each on a line", () => {
  expect(whatThereIs([held("crm", "getDeal"), held("crm", "listDeals")], false)).toEqual({
    next: expect.stringMatching(/^Nothing matches\./),
    available: ["api.crm.getDeal: About getDeal", "api.crm.listDeals: About listDeals"],
  });
  expect(whatThereIs([], false).next).toContain("you hold no operations");
});

test("many operations are counted by the thing that they are about, and a large group is divided", () => {
  const operations = [
    ...many(20, (n) => held("code", `a${n}`, `GET /v1/repos/{id}/issues/part${n}`)),
    ...many(9, (n) => held("code", `b${n}`, `GET /v1/repos/{id}/pull_requests/part${n}`)),
    ...many(3, (n) => held("code", `c${n}`, `GET /v1/users/part${n}`)),
    ...["listPages", "get_page", "createComment"].map((name) => held("wiki", name)),
  ];
  expect(whatThereIs(operations, true)).toEqual({
    next: expect.stringMatching(/^These matches are weak\. The 35 operations .* Search again/),
    available: ["api.code: issues (20), pull requests (9), users (3)", "api.wiki: pages (2), comment (1)"],
  });
});

test.each([1, 100])("1,200 operations of %i connections take under 3 KB, and what is left out is counted", (count) => {
  const operations = many(1200, (n) => held(`system${n % count}`, `op${n}`, `GET /thing${n}${"x".repeat(100)}`));
  const answer = JSON.stringify(whatThereIs(operations, false));
  expect(answer.length).toBeLessThan(3072);
  expect(answer).toContain(count === 1 ? "1140 more operations" : "88 more namespaces");
});
