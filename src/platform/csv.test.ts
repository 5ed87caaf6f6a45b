import { expect, test } from "vitest";
import { streamCsv } from "./csv.ts";

async function cellFor(value) {
  const [, line] = await Array.fromAsync(streamCsv(ReadableStream.from([[value]]), { Value: (row) => row }));
  return line.slice(0, -2);
}

test.each([
  ["=1+1", `"'=1+1"`],
  ["+49 30", `"'+49 30"`],
  ["-2+3", `"'-2+3"`],
  ["@SUM(A1)", `"'@SUM(A1)"`],
  ["  =1", `"'  =1"`],
  ["＝1", `"'＝1"`],
  ["\t=1", `"'\t'=1"`],
  ['a;"=1";b\r\n-2', `"a;'""=1"";b\r\n'-2"`],
  ['Müller, "a-b" = c', '"Müller, ""a-b"" = c"'],
  [-1.5, "-1.5"],
  [null, ""],
])("no cell is read as a formula, and other text is kept: %j", async (value, cell) => {
  expect(await cellFor(value)).toBe(cell);
});
