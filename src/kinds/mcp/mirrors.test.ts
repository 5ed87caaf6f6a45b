import { expect, test } from "vitest";
import { parseJson } from "../../platform/json.ts";
import { withoutMirrors } from "./mirrors.ts";

const kept = (structured, ...texts) =>
  withoutMirrors(
    texts.map((text) => ({ type: "text", text })),
    parseJson(structured, 10),
    10,
  ).map(({ text }) => text);

test.each([
  ['{"a":1,"b":[2]}', ['{\n  "b": [2],\n  "a": 1.0\n}']],
  ['{"total":0.12345678901234567891}', ['{"total": 0.12345678901234567891}']],
  ['{"result":"Paid"}', ["Paid"]],
  ['{"result":119}', ["119"]],
  ['{"result":[{"id":1},"two"]}', ['{"id": 1}', "two"]],
  ['{"a":1}', [""]],
])("text that repeats %s is dropped", (structured, texts) => {
  expect(kept(structured, ...texts)).toEqual([]);
  expect(kept(structured, ...texts, "Only the first page.")).toEqual(["Only the first page."]);
});

test.each([
  ['{"a":1}', '{"a":1,"warning":"stale"}'],
  ['{"a":1}', 'Careful: {"a":1}'],
  ['{"total":0.12345678901234567891}', '{"total": 0.12345678901234567892}'],
  ['{"result":"Paid","id":7}', "Paid"],
  ['{"result":["one","two"]}', "two"],
  ["{}", "The whole report"],
])("beside %s, the text %s is kept", (structured, text) => {
  expect(kept(structured, text)).toEqual([text]);
});
