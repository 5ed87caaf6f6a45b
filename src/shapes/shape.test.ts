import { expect, test } from "vitest";
import { differences, shapeOf } from "./shape.ts";

test("a shape lists each path's types, and keeps no key that is data", () => {
  const output = { lines: [{ amount: 1 }, { amount: null }], owed: { "payer@example.test": 5, "2026-01-01": 6 } };
  expect(shapeOf(output, 100)).toEqual([
    { path: "", types: ["object"] },
    { path: "lines", types: ["array"] },
    { path: "lines[]", types: ["object"] },
    { path: "lines[].amount", types: ["number", "null"] },
    { path: "owed", types: ["object"] },
    { path: "owed.*", types: ["number"] },
  ]);
  expect(shapeOf(output, 2)).toHaveLength(2);
});

test("an empty list, and the inside of an undescribed object, are no difference", () => {
  const field = (path, type) => ({ path, types: [type], required: true });
  const declared = [
    field("", "object"),
    field("lines", "array"),
    field("lines[]", "object"),
    field("lines[].amount", "number"),
    field("meta", "object"),
  ];
  expect(differences(declared, shapeOf({ lines: [], meta: { anything: 1 } }, 100))).toEqual([]);
  expect(differences(declared, shapeOf({ lines: [{}], meta: {} }, 100))).toMatchObject([
    { path: "lines[].amount", kind: "missing" },
  ]);
});
