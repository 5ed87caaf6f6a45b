import { expect, test } from "vitest";
import { eventsOf } from "./events.ts";

const read = (chunks, limitMb = 1) => Array.fromAsync(eventsOf(chunks, limitMb), ({ type, data }) => [type, data]);

test.each(["\n", "\r\n", "\r"])("a stream with %j gives the same events wherever it is split", async (end) => {
  const lines = [
    "\uFEFFevent: endpoint",
    "data:/für",
    "",
    ": comment",
    "",
    "data: 你",
    "data",
    "data:  b",
    "",
    "data: cut",
  ];
  const bytes = Buffer.from(lines.join(end));
  for (let at = 0; at <= bytes.length; at++) {
    expect(await read([bytes.subarray(0, at), bytes.subarray(at)])).toEqual([
      ["endpoint", "/für"],
      ["message", "你\n\n b"],
    ]);
  }
});

test("the limit holds for each event, and not for the stream", async () => {
  const line = Buffer.from(`data: ${"x".repeat(600)}\n`);
  const end = Buffer.from("\n");
  expect(await read([line, end, line, end, line, end], 0.001)).toHaveLength(3);
  await expect(read([line, line], 0.001)).rejects.toThrow("larger than the limit");
});
