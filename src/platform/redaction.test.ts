import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createRedactor, parseRedacted } from "./redaction.ts";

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
  expect(parseRedacted(source, 10, createRedactor(["12345678"])).redacted).toEqual({
    "[redacted]": ["[redacted]", "[redacted]"],
    kept: 1234,
  });
  expect(parseRedacted('"\\u0061bcdefgh"', 10, createRedactor(["abcdefgh"])).redacted).toBe("[redacted]");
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

test("JSON counts as clean only if neither its text nor its value holds a secret, whatever it escapes", () => {
  const secrets = fc.oneof(fc.string({ minLength: 1, maxLength: 20 }), fc.string({ unit: "grapheme", minLength: 1 }));
  const escaped = (text: string, every: number) =>
    text.replace(/./gs, (unit, at) =>
      at % every === every - 1
        ? `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`
        : JSON.stringify(unit).slice(1, -1),
    );
  fc.assert(
    fc.property(secrets, fc.constantFrom(...SPELLINGS), fc.integer({ min: 1, max: 40 }), (secret, spell, every) => {
      const redact = createRedactor([secret]);
      const echoed = `« ${spell(secret)} »`;
      fc.pre(redact.text(echoed) !== echoed);
      // The parser keeps only the last of two equal keys, but a caller may be sent the text.
      expect(redact.isClean(`{"a":"${escaped(echoed, every)}","a":null}`)).toBe(false);
    }),
    { seed: 1, numRuns: 500 },
  );
  expect(createRedactor(["a-key-of-some-weight"]).isClean('{"note":"a \\"key\\"\\n\\u003c\\u00fc"}')).toBe(true);
  expect(parseRedacted("[1.2345678e7]", 10, createRedactor(["12345678"])).redacted).toEqual(["[redacted]"]);
});
