import { expect, test } from "vitest";
import { exampleOf } from "./example.ts";
import { reduced } from "./reduced.ts";
import { shapeOf } from "./shape.ts";

test("a proof's numbers, ids, states, dates and repeated input are kept", () => {
  const output = {
    number: 17,
    id: "cus_NffrFeUfNV2Hib",
    key: "DESK-17",
    state: "open",
    total: "119.00",
    created_at: "2026-12-03T08:00:00Z",
    title: "A first ticket",
    locked: false,
    assignee: null,
    labelIds: ["a1", "b2"],
  };
  expect(reduced(output, { body: { title: "A first ticket" } })).toEqual(output);
});

test("no secret, name, address or contact number of a proof's output is kept", () => {
  const output = {
    sha1: "9fcb1158165773dd010fca5f0cf7174316c3e37d",
    session_id: "s3cr3t",
    pin: 4711,
    url: "https://files.example.test/1?signature=abc",
    user: { id: "ada@example.test", name: "Ada", phone: { number: 493012345678 }, address: { number: 12 } },
    password: "as given",
    "ada@example.test": 1,
  };
  expect(reduced(output, { password: "as given", email: "ada@example.test" })).toEqual({
    sha1: "[text]",
    session_id: "[text]",
    pin: 0,
    url: "[text]",
    user: { id: "[text]", name: "[text]", phone: { number: 0 }, address: { number: 0 } },
    password: "[text]",
  });
});

test("a value that is made up from a shape has that shape, and none of the values behind it", () => {
  const output = { id: "T-9", note: "Late", rows: [{ n: null }, { n: 5, done: false }], tags: [], owner: null };
  const example = { id: "1", note: "[text]", rows: [{ n: 1, done: true }], tags: [], owner: null };
  expect(exampleOf(shapeOf(output, 100))).toEqual(example);
});
