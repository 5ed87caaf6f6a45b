import { expect, test } from "vitest";
import { basicToken } from "./credential.ts";
import { findSecrets, secretsOf } from "./credential-secrets.ts";
import { postgres } from "./postgres/connector.ts";

const KEY = "k3y-of-some-length-4f9a";
const UUID = "0b0e7c1e-5a63-4d0c-9f0a-2f6f6f3c1d11";

const ofHeaders = (headers) =>
  secretsOf({ type: "headers", headers: Object.entries(headers).map(([name, value]) => ({ name, value })) });

test.each([
  [{ "x-api-key": KEY, "x-client-id": "1200" }, [KEY]],
  [{ "x-api-key": KEY, "x-mandant": "acme", "x-tenant": "acme-holding" }, [KEY]],
  [{ authorization: `Token ${KEY}`, "x-account-id": "12345678" }, [`Token ${KEY}`, KEY]],
  [{ "x-api-key": KEY, "x-pin": "4711", "x-app": "second-key-1" }, [KEY, "4711", "second-key-1"]],
  [{ "x-api-key": "abc123", "x-client-id": UUID }, ["abc123", UUID]],
  [{ "x-api-key": "abc123", "x-client-id": "1200" }, ["abc123", "1200"]],
  [{ "x-api-key": "abc123", "x-app": "some-application" }, ["abc123", "some-application"]],
  [{ "x-api-key": KEY, "x-env": "production", "xero-tenant-id": UUID }, [KEY]],
  [{ cookie: "sid=abc123" }, ["sid=abc123", "abc123"]],
  [{ authorization: "Token abc123" }, ["Token abc123", "abc123"]],
  [{ authorization: "token public-12:private-34" }, ["token public-12:private-34", "public-12", "private-34"]],
  [{ cookie: `sessionid=${KEY}; language=en` }, [`sessionid=${KEY}; language=en`, KEY]],
])("of the headers %j, the secrets are %j", (headers, secrets) => {
  expect(ofHeaders(headers)).toEqual(secrets);
});

test.each([
  ["1200", KEY, [KEY]],
  [KEY, "X", [KEY]],
  ["admin", "abc", ["abc"]],
  ["abc123", "", ["abc123"]],
])("of the user name %j and the password %j, the secrets are %j", (username, password, secrets) => {
  expect(secretsOf({ type: "basic", username, password })).toEqual([basicToken(username, password), ...secrets]);
});

test("a database's password is looked for only if it cannot be a word or one of the database's names", () => {
  const of = (password) =>
    findSecrets(postgres, "postgres://db.test/books_2024", { type: "basic", username: "finance_app", password }).echoed;
  expect(["postgres", "1234", "finance_app", "books_2024", KEY].flatMap(of)).toEqual([KEY]);
});
