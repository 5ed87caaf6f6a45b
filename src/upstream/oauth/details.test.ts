import { expect, test } from "vitest";
import { createRedactor } from "../../platform/redaction.ts";
import { detailsIn } from "./details.ts";

const TOKEN = "the-access-token-7f3a";
const valuesIn = (fields) =>
  detailsIn(fields, createRedactor([TOKEN]), "https://login.example.test/token").map(({ is, value }) => [is, value]);

test.each([
  [{ instance_url: "https://acme.example.test/" }, "address", "https://acme.example.test"],
  [{ api_domain: "https://www.example.test" }, "address", "https://www.example.test"],
  [{ api_base_url_for_customer: "https://c17.example.test/v2" }, "address", "https://c17.example.test/v2"],
  [{ realmId: "9341452837465123987" }, "id", "9341452837465123987"],
  [{ account_id: 1200 }, "id", "1200"],
])("%j is a detail", (fields, is, value) => {
  expect(valuesIn(fields)).toEqual([[is, value]]);
});

test.each([
  { access_token: "a", signature: "b", id_token: "c", session_id: "d", webhook_url: "https://hooks.example.test/e" },
  { instance_url: "http://acme.example.test" },
  { instance_url: "https://user:password@acme.example.test" },
  { instance_url: "https://acme.example.test/?key=1" },
  { instance_url: `https://acme.example.test/${TOKEN}` },
  { instance_url: "javascript:void 0" },
  { account_id: TOKEN },
  { realmId: "../1" },
  { realmId: "" },
  { realmId: { id: "1" } },
])("%j holds no detail", (fields) => {
  expect(valuesIn(fields)).toEqual([]);
});
