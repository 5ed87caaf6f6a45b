import { expect, test } from "vitest";
import { queryTerms } from "./search-terms.ts";

test.each(["me", "about"])("a search for operations keeps %s, which APIs use as a name", (word) => {
  expect(queryTerms(`get the ${word}`)).toEqual(["get", word]);
  expect(queryTerms(`get the ${word}`, [word])).toEqual(["get"]);
});
