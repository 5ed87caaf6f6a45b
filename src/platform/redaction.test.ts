import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor } from "./redaction.ts";

const SPELLINGS = [
  (secret) => secret,
  encodeURIComponent,
  (secret) => encodeURIComponent(encodeURIComponent(secret)),
  (secret) => new URLSearchParams({ k: secret }).toString().slice(2),
  (secret) => JSON.stringify(secret).slice(1, -1).replaceAll("/", "\\/"),
  (secret) => secret.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`),
  (secret) => Buffer.from(secret).toString("base64").replace(/=+$/, ""),
  (secret) => Buffer.from(secret).toString("base64url"),
  (secret) => Buffer.from(secret).toString("hex"),
];

test("any secret is removed in any spelling that a system may echo it in", async () => {
  const secrets = fc.string({ minLength: 8, maxLength: 40 }).map((text) => `k${text}z`);
  await fc.assert(
    fc.property(secrets, fc.constantFrom(...SPELLINGS), (secret, spell) => {
      expect(createRedactor([secret]).text(`«${spell(secret)}»`)).toBe("«[redacted]»");
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("it is removed from keys, from numbers, and from behind escapes in the source", () => {
  const source = '{"12345678": [12345678, "\\u00312345678"], "kept": 1234}';
  expect(createRedactor(["12345678"]).value(JSON.parse(source), source)).toEqual({
    "[redacted]": ["[redacted]", "[redacted]"],
    kept: 1234,
  });
  expect(createRedactor(["abcdefgh"]).value("abcdefgh", '"\\u0061bcdefgh"')).toBe("[redacted]");
});

test("a short secret is removed only where it stands alone", () => {
  expect(createRedactor(["cat"]).text("key=cat; category")).toBe("key=[redacted]; category");
});

test("a plain word is left inside other words and in another case, and is removed after an escape", () => {
  const { text } = createRedactor(["postgres"]);
  expect(text("PostgreSQL, Postgres, postgresql")).toBe("PostgreSQL, Postgres, postgresql");
  expect(text("Bearer%20postgres a\\npostgres")).toBe("Bearer%20[redacted] a\\n[redacted]");
});

test("a short number is removed only as a whole, and a long one wherever its digits are", () => {
  expect(createRedactor(["1200"]).value([1200, 1200.5, 0.12005, 31200])).toEqual([
    "[redacted]",
    1200.5,
    0.12005,
    31200,
  ]);
  expect(createRedactor(["0012", "1e3"]).value([12, 1000])).toEqual([12, 1000]);
  expect(createRedactor(["12345678"]).value([9912345678])).toEqual(["[redacted]"]);
});

test("a secret does not survive inside a longer text in base64", () => {
  const secret = "a-key-of-some-length";
  for (const before of ["", "a", "ab", "abc"]) {
    const cleaned = createRedactor([secret]).text(btoa(`${before}${secret} and more`));
    expect(cleaned).toMatch(/^.{0,4}\[redacted\].{0,16}$/);
  }
});
