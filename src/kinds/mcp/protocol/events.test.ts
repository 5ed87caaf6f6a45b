import { expect, test } from "vitest";
import { readEvents } from "./events.ts";

const read = (chunks, limitMb = 1) => Array.fromAsync(readEvents(chunks, limitMb), ({ type, data }) => [type, data]);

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

test("the limit counts bytes, and the events before an oversized one still arrive", async () => {
  const events = readEvents([Buffer.from(`data: first\n\ndata: ${"你".repeat(600)}\n\n`)], 0.001);
  expect((await events.next()).value.data).toBe("first");
  await expect(events.next()).rejects.toThrow("larger than the limit");
});

test("a line that never ends is stopped at the limit", async () => {
  function* endless() {
    for (yield Buffer.from("data: "); ; ) yield Buffer.alloc(100, "x");
  }
  await expect(read(endless(), 0.001)).rejects.toThrow("larger than the limit");
});

test("an id and a retry time are reported without data, and carry over to later events", async () => {
  const chunks = ["id: 7\n\n", "retry: 500\n\n", "data: a\n\n", "id: 8\ndata: cut"].map((text) => Buffer.from(text));
  expect(await Array.fromAsync(readEvents(chunks, 1))).toEqual([
    { type: "message", data: "", id: "7", retryMs: undefined },
    { type: "message", data: "", id: "7", retryMs: 500 },
    { type: "message", data: "a", id: "7", retryMs: 500 },
  ]);
});

// In quadratic time this would copy 400 GB, and so time out.
test("a large event in small chunks is read in linear time", async () => {
  const chunks = [Buffer.from("data: "), ...Array(100_000).fill(Buffer.alloc(80, "x")), Buffer.from("\n\n")];
  expect((await read(chunks, 16))[0][1]).toHaveLength(8_000_000);
});
