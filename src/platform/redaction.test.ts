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
