import { expect, test } from "vitest";
import { listBindings, ONLY_BINDING } from "./binding-syntax.ts";
import { keysOfPath, parentPath, pathForPlaceholder, pathOfKeys } from "./field-paths.ts";
import { valueAt } from "./json.ts";

const AWKWARD_KEYS = [
  ...["@odata.context", "a[0]", "[]", "]", '["x"]', '"]', "*", "a*", "", ".", "2026", "0", "Amount (EUR)", " padded "],
  ...['say "hi"', "it's", "back\\slash.", "line\nbreak.", "{id}", "}}", "paid?", "größe.netto", "__proto__"],
];

test.each(AWKWARD_KEYS)("the key %j survives being written as a path, at any depth", (key) => {
  const keys = [key, "plain", key, key];
  const path = pathOfKeys(keys);
  expect(keysOfPath(path)).toEqual(keys);
  expect(parentPath(path)).toBe(pathOfKeys(keys.slice(0, -1)));
  expect(parentPath(pathOfKeys([key]))).toBe("");
  expect(valueAt({ [key]: { plain: { [key]: { [key]: 7 } } } }, path)).toBe(7);

  const binding = `{{${pathForPlaceholder(path)}}}`;
  expect(binding).toMatch(ONLY_BINDING);
  expect(listBindings(`Before ${binding}, and {{ ${pathForPlaceholder(path)}? }}`)).toEqual([
    { keys, optional: false },
    { keys, optional: true },
  ]);
});

test.each([
  ["company.name", ["company", "name"]],
  ["[0].id", ["0", "id"]],
  ["items.0.id", ["items", "0", "id"]],
  ["meta[status]", ["meta", "status"]],
  ["Invoice Number.it's", ["Invoice Number", "it's"]],
  ['a."b"', ["a", '"b"']],
  ["a.*", ["a", "*"]],
  ["a['b.c'].d", ["a", "b.c", "d"]],
  [String.raw`a.['it\'s']["\u00e4"]`, ["a", "it's", "ä"]],
])("%s names %j", (path, keys) => expect(keysOfPath(path)).toEqual(keys));

test("an unquoted dot is part of a key only where it leads nowhere else", () => {
  expect(valueAt({ value: [{ "@odata.etag": "W/1" }] }, "value[0].@odata.etag")).toBe("W/1");
  expect(valueAt({ "odata.error": { code: 5 } }, "odata.error.code")).toBe(5);
  expect(valueAt({ a: { b: 1 }, "a.b": 2 }, "a.b")).toBe(1);
  expect(valueAt({ a: { b: 1 }, "a.b": 2 }, '["a.b"]')).toBe(2);
  expect(valueAt({ a: {}, "a.b": 2 }, "a.b")).toBeUndefined();
  expect(valueAt({ a: { b: 1 } }, '["a.b"]')).toBeUndefined();
});
