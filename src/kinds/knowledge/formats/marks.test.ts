import { expect, test } from "vitest";
import { joinMarked, type MarkedText } from "./marks.ts";

const plain = (text: string): MarkedText => ({ text });
const struck = (text: string): MarkedText => ({ text, struck: true });
const raised = (text: string): MarkedText => ({ text, position: "raised" });

test.each([
  ["10³", [plain("10"), raised("3")]],
  ["10⁻⁶", [plain("10"), raised("−"), raised("6")]],
  ["500ᵃ or 16ᴬ", [plain("500"), raised("a"), plain(" or "), plain("16"), raised("A")]],
  ["1st", [plain("1"), raised("s"), raised("t")]],
  ["CO₂", [plain("CO"), { text: "2", position: "lowered" }]],
  ["~~12 EUR~~ 9 EUR", [struck("12"), plain(" "), struck("EUR "), plain("9 EUR")]],
  ["~~5 m²~~", [struck("5 m"), { ...raised("2"), struck: true }]],
  ["~~One~~\n\n~~Two~~", [struck("One\n\nTwo")]],
  ["a b", [plain("a"), struck(" "), plain("b")]],
] satisfies [string, MarkedText[]][])("formatting that changes the meaning is written as %j", (text, runs) => {
  expect(joinMarked(runs)).toBe(text);
});
