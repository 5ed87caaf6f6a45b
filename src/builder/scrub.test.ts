import { expect, test } from "vitest";
import { scrub } from "./scrub.ts";

test.for([
  "curl https://books.test/a -H 'X-Api-Key: opensesame' please, and again: opensesame",
  "Use `curl -u ada:opensesame https://books.test/a`, then\ncurl 'https://books.test/b?token=opensesame'",
  'curl ^"https://books.test/a^" ^\r\n -H ^"authorization: Bearer opensesame^"',
  `curl https://books.test/a -d '{"auth":{"password":"opensesame"}}'`,
  "curl https://books.test/a -d client_secret=opensesame --proxy-user a:opensesame",
  "curl https://books.test/a -H 'Authorization: Bearer opensesame",
  "curl https://books.test/a -H Authorization: Bearer opensesame",
  "curl https://books.test/hooks/opensesame4Xy7Kq2Lm9Zp",
  "connect postgres://ada:opensesame@db.test/books",
  "The API key is opensesame-7.",
  'password: opensesame, and {"clientSecret": "opensesame"}',
  "Authorization: Bearer opensesame.x1",
  "try sk-ant-opensesame-abcdefgh",
  "-----BEGIN PRIVATE KEY-----\nopensesame\n-----END PRIVATE KEY-----",
  "It should still be opensesame-stored",
])("the secret is removed from: %s", (written) => {
  const { text, removed } = scrub(written, ["opensesame-stored"]);
  expect(text).not.toContain("opensesame");
  expect(removed).toBe(true);
});

test.for([
  "The key is wrong, it says. It needs a Bearer token or Basic authentication. I use curl for that.",
  "Why did run_0123456789abcdef01234567 fail on listOAuth2Applications, for INV-4471 at http://127.0.0.1:8080/a?page_token=2? Ask a@b.test",
  "Prove it with 3f2504e0-4f89-41d3-9a0c-0305e82c3301 and 9007199254740993123.",
])("text without a secret is unchanged: %s", (written) => {
  expect(scrub(written, [])).toEqual({ text: written, removed: false, origins: [] });
});

test("a curl command keeps its method, address and body", () => {
  expect(scrub("Add curl 'https://books.test/a/7?x=1' -H 'X-Key: opensesame' -d n=2\nfor the clerk", [])).toEqual({
    text: 'Add POST https://books.test/a/7?x=1\n(signs in with header X-Key)\n(application/x-www-form-urlencoded) {"n":"2"}\nfor the clerk',
    removed: true,
    origins: ["https://books.test"],
  });
});

test("a message past the limits is refused, and a body that nests too deeply is left out", () => {
  expect(() => scrub("curl https://books.test\n".repeat(101), [])).toThrow("more than 100 curl commands");
  const keys = Array.from({ length: 201 }, (_, index) => `key=abc${index}`);
  expect(() => scrub(keys.join(" "), [])).toThrow("more than 200 secrets");
  const { text } = scrub(`curl https://books.test -d ${"[".repeat(40_000)}${"]".repeat(40_000)}`, []);
  expect(text).toBe("POST https://books.test/\n(application/json) ");
});
