import * as fc from "fast-check";
import { expect, test } from "vitest";
import { afterResponse } from "./breaks.ts";
import { isDataKey } from "./paths.ts";
import { recordOf } from "./record.ts";
import { usualOf } from "./usual.ts";

/** As the gate does it: the quick walk first, and the full judgement only for what that does not know. */
function watcher() {
  let state = { record: new Map(), breaks: [] };
  let usual = usualOf(state.record, false);
  const judged = (output) =>
    afterResponse(
      state,
      { declared: new Map(), seen: recordOf(output, 1, 2000, state.record), maxPaths: 2000 },
      (finding) => finding,
    );
  return {
    judged,
    isUsual: (output) => usual.matches(output, false),
    see(output) {
      if (state.breaks.length === 0 && usual.matches(output, true)) return [];
      state = judged(output);
      usual = usualOf(state.record, false);
      return state.found;
    },
  };
}

const id = fc.oneof(
  fc.uuid(),
  fc.nat().map((n) => `INV-${n}`),
  fc.emailAddress(),
  fc.nat().map(String),
  fc.stringMatching(/^cus_[A-Z][a-z]{3}[A-Z][a-zA-Z0-9]{9}$/),
);
const amount = fc.oneof(
  fc.integer(),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constant("9223372036854775001"),
);
const plain = { noNullPrototype: true };
const line = fc.record({ item: fc.string(), amount, tax: amount }, { ...plain, requiredKeys: ["item", "amount"] });
const response = fc.record(
  {
    id,
    total: amount,
    paid_on: fc.option(fc.string(), { freq: 2 }),
    customer: fc.option(fc.record({ name: fc.string(), vat: fc.string() }, { ...plain, requiredKeys: ["name"] }), {
      freq: 2,
    }),
    lines: fc.array(line, { maxLength: 4 }),
    by_id: fc.dictionary(id, line, { ...plain, maxKeys: 3 }),
    metadata: fc.dictionary(fc.stringMatching(/^[a-z]{3,8}$/), fc.jsonValue({ maxDepth: 0 }), { ...plain, maxKeys: 1 }),
    memo: fc.string(),
  },
  { ...plain, requiredKeys: ["id", "total", "paid_on", "customer", "lines", "by_id", "metadata"] },
);

test("10,000 varied responses of unchanged systems raise no alarm, and each system's real changes do", async () => {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { see, judged } = watcher();
    const responses = await fc.sample(response, { seed, numRuns: 2000, unbiased: true });
    expect(responses.flatMap((each) => see(each))).toEqual([]);
    const changed = {
      ...responses[0],
      total: "1",
      customer: {},
      lines: [{ item: "a", amount: 1 }, { item: "b" }],
      by_id: { 7: { amount: 1 } },
    };
    expect(
      judged(changed)
        .found.map(({ path }) => path)
        .toSorted(),
    ).toEqual(["by_id.*.item", "customer.name", "lines[].amount", "total"]);
  }
});

test("the quick walk passes no response that the full judgement would learn from", async () => {
  const small = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(1, null),
      tie("object"),
      fc.array(tie("object"), { maxLength: 2 }),
    ),
    object: fc.dictionary(fc.constantFrom("a", "b", "1", "*", "[]"), tie("value"), { ...plain, maxKeys: 2 }),
  })).object;
  let passed = 0;
  const withoutCounts = (record) => [...record].map(([path, { types, lacked }]) => [path, types, lacked]);
  await fc.assert(
    fc.property(fc.array(small, { minLength: 1, maxLength: 4 }), small, (known, next) => {
      const { see, judged, isUsual } = watcher();
      for (let round = 0; round < 21; round++) for (const each of known) see(each);
      if (!isUsual(next)) return;
      passed++;
      expect([judged(next).found, withoutCounts(judged(next).record)]).toEqual([
        [],
        withoutCounts(judged(known[0]).record),
      ]);
    }),
    { seed: 7, numRuns: 400 },
  );
  expect(passed).toBeGreaterThan(20);
});

test("names with digits are fields, and ids are not", () => {
  expect(["line2", "sha256", "oauth2_token", "x-request-id", "größe", "@type", "名前"].filter(isDataKey)).toEqual([]);
  expect(
    ["SUP-17", "user_42", "a1b2c3", "U02AB3", "2026-01", "a@b.test", "cus_NffrFeUfNV2Hib", "10.0.0.1"].filter(
      (key) => !isDataKey(key),
    ),
  ).toEqual([]);
});
