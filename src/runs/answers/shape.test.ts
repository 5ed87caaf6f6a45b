import { expect, test } from "vitest";
import { parseJson } from "../../platform/json.ts";
import { previewOf } from "./preview.ts";
import { typeOfValue } from "./shape.ts";
import { sizeOfText } from "./text-size.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const keyed = (count, key, value) => Object.fromEntries(many(count, (index) => [key(index), value(index)]));
const nested = (wrap) => many(190, String).reduce(wrap, "x".repeat(40_000));

test("a shape covers every item of a list, and gives the lengths of lists", () => {
  const items = many(500, (id) => ({ id, "due date": id ? "soon" : null, tags: many(id % 3, String) }));
  items.push({ id: 500, tags: [], late: true });
  expect(typeOfValue({ total: 501, items, none: [] }, 1000)).toBe(
    '{ total: number; items: Array<{ id: number; "due date"?: string | null; tags: Array<string> /* 0 to 2 items */; late?: boolean }> /* 501 items */; none: Array<unknown> /* 0 items */ }',
  );
});

test("keys that are data make a dictionary, and a wide record keeps its names", () => {
  const byNumber = keyed(
    30,
    (index) => `INV-${4000 + index}`,
    (total) => ({ total }),
  );
  expect(typeOfValue(byNumber, 1000)).toBe("Record<string, { total: number }> /* 30 keys */");
  const wide = { ...keyed(90, (index) => `field${index}`, String), rows: [1] };
  expect(typeOfValue(wide, 200)).toMatch(
    /^\{ field0: string; .*; rows: (Array<\w+> \/\* 1 item \*\/) \/\* and \d+ more \*\/ \}$/,
  );
});

test("a long number is typed as code receives it, and shown with all its digits or not at all", () => {
  const value = parseJson('{"id":9223372036854775001,"amount":99999999999999.99,"rest":[1,2]}', 10);
  expect(typeOfValue(value, 200)).toContain("id: string; amount: number");
  expect(previewOf(value, 200)).toContain('id: "9223372036854775001", amount: 99999999999999.99');
  for (let room = 40; room < 120; room++)
    for (const digits of previewOf(value, room).match(/9[\d.]+/g) ?? [])
      expect(["9223372036854775001", "99999999999999.99"]).toContain(digits);
});

test("a preview shows the plain fields that follow a long list, and counts what it leaves out", () => {
  const preview = previewOf({ items: many(500, (id) => ({ id })), cursor: "abc" }, 150);
  expect(preview).toMatch(/^Only a part: \{cursor: "abc", items: \[\{id: 0\}, .*…49\d more\]\}$/);
});

test.each([
  ["one huge text", "x".repeat(2_000_000)],
  ["text of several bytes a character", "😀請求書".repeat(20_000)],
  ["text that needs escapes", '"\\\n\u0001'.repeat(20_000)],
  ["5,000 keys", keyed(5000, (index) => `key${index}`, String)],
  ["huge keys", keyed(5, (index) => `${index}ü`.repeat(9000), String)],
  ["items that share no key", many(5000, (index) => ({ [`key${index}`]: index }))],
  ["deep objects", nested((inner) => ({ inner }))],
  ["deep lists", nested((inner) => [inner, null, { a: 1 }])],
  [
    "many short lists",
    keyed(
      150,
      (index) => `list${index}`,
      () => many(100, () => ({ a: [[]], b: {} })),
    ),
  ],
])("the shape and the preview of %s stay within their room", (_name, value) => {
  for (const room of [160, 200, 800, 1700]) {
    const [shape, preview] = [typeOfValue(value, room), previewOf(value, room)];
    expect(Math.max(sizeOfText(shape), sizeOfText(preview))).toBeLessThanOrEqual(room);
    expect(shape).not.toBe("unknown");
    expect(preview).toContain("…");
    expect(preview.isWellFormed()).toBe(true);
  }
});
