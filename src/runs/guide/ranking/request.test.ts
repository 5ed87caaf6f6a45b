import { expect, test } from "vitest";
import { readRequest } from "./request.ts";

test.each(
  Object.entries({
    "could you please rename the project": "update",
    "write the invoice off": "write",
    "kick off a build": "create",
    "kick Sam off the team": "delete",
    "this was paid twice, refund it": "write",
    "the client accepted our quote": "write",
    "nobody should push to main": "write",
    "transfer cash to savings": "write",
    "transfer fees": "things",
    "revenue this year": "thing",
    "save the invoice as a PDF": "produce",
    "unpaid invoices": "things",
    "unpin it": "stop",
    "is it merged": "get",
  }),
)("“%s” asks to %s", (request, intent) => expect(readRequest(request).intent).toBe(intent));

test.each([
  ["hand the project over", "transfer"],
  ["notify our server when it happens", "webhook"],
  ["what is in docs/setup.md", "content"],
  ["write to sam@example.com", "email"],
  ["stop watching it", "unwatch"],
])("“%s” may mean %s", (request, term) => {
  const meanings = readRequest(request).mentions.flatMap(({ meanings }) => meanings);
  expect(meanings.map(({ terms }) => terms.join(" "))).toContain(term);
});
