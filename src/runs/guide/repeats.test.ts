import { expect, test } from "vitest";
import { withoutShownDescriptions } from "./lean-schema.ts";
import { withoutRepeatedComments } from "./types/comments.ts";

test("a schema loses only the descriptions that its signature has whole, or that repeat a name", () => {
  const schemaWith = (shown, repeating) => ({
    properties: {
      description: { type: "string", description: shown, default: { description: "Shown to all" } },
      owner: { description: repeating },
      memo: { description: "Shown to all, and printed on the invoice" },
    },
  });
  const signature = "{ /** Shown to all */ description: string; /** Shown to all, and… */ memo: unknown }";
  expect(withoutShownDescriptions(schemaWith("Shown\nto all", "The owner"), signature)).toEqual(schemaWith());
});

test("a field's comment is said once, unless it says how to write the value", () => {
  const rest = `/** In cents */ total: number; kind: "/** Its name */ repo: x"`;
  const line = `/** Pays */\na(input: { /** Its name */ repo?: string; ${rest} })`;
  expect(withoutRepeatedComments(`${line}\n${line} & { /** Its name */ user: string }`)).toBe(
    `${line}\n/** Pays */\na(input: { repo?: string; ${rest} }) & { /** Its name */ user: string }`,
  );
});
