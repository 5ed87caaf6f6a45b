import { expect, test } from "vitest";
import { connectionWith, operationWith, pay } from "../../test/support/snapshot.ts";
import { findTiedProvider, withProviderMarks } from "./providers.ts";

const [SEVDESK, GMAIL] = ["https://my.sevdesk.de/api/v1", "https://gmail.googleapis.com"];

test.each([
  ["nothing, at any other host", {}, null],
  ["its host", { address: SEVDESK }, "sevdesk"],
  ["its host, written with a final dot", { address: "https://my.sevdesk.de./api/v1" }, "sevdesk"],
  ["an Admin's word", { provider: "sevdesk" }, "sevdesk"],
  ["its host, whatever an Admin says", { address: GMAIL, provider: "sevdesk" }, "gmail"],
  ["its Test address", { test: { address: SEVDESK } }, "sevdesk"],
  ["Live, when its Test address is at another provider", { address: GMAIL, test: { address: SEVDESK } }, "gmail"],
  ["nothing, when it is the built-in itself", { kind: "sevdesk", address: SEVDESK }, null],
])("a connection is tied to a provider by %s", (_how, connection, provider) => {
  expect(findTiedProvider(connectionWith(connection))).toBe(provider);
});

const get = (path) => operationWith("raw", { method: "GET", path });

test.each([
  ["a GET that reads", "api", get("/Voucher"), "read", false],
  ["a GET that the built-in knows to write", "api", get("/Voucher/Factory/saveVoucher"), "high", false],
  ["an MCP server's write", "mcp", pay({ class: "low" }), "high", true],
  ["an MCP server's write that a person says is not money", "mcp", pay({ class: "low", notMoney: true }), "low", false],
])("at a provider with a built-in, the class of %s", (_what, kind, operation, operationClass, money) => {
  const connection = connectionWith({ kind, provider: "sevdesk" });
  expect(withProviderMarks(connection, operation)).toMatchObject({ class: operationClass, money });
});
