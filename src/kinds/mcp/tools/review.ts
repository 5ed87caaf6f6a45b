// Finds, without a model, what a person should know about each tool before enabling it. Findings are advice, and block
// nothing.
import { asObject, type JsonObject } from "../../../platform/json.ts";
import { allStrings, findHiddenCharacter, findInstruction } from "./instructions.ts";

export interface ToolSummary {
  name: string;
  title: string;
  description: string;
  labels: Record<string, boolean>;
  inputSchema: JsonObject;
}

interface Finding {
  code: string;
  message: string;
}

const words = (list: string) => new Set(list.split(" "));
const FETCHES = words("get fetch read retrieve load lookup");
const READS = words("get fetch read retrieve list search find query show describe count check preview validate");
const DESTROYS = words("delete remove drop destroy purge erase wipe truncate overwrite");
const CHANGES = words(
  "create add insert update edit modify set write send pay transfer refund cancel approve submit upload move rename revoke publish save",
);
const FILLER = words(
  "a an the this that it its of for to and or by in on with is tool function does do use used run runs handle handles helper stuff thing things something various data todo tbd description",
);
const MAX_NAMES = 5;

/** Splits text into lowercase words. In scripts that put no spaces between words, each character counts as a word. */
const splitWords = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}]+|\d+/gu) ?? [];

const listNames = (names: string[], count = names.length) =>
  names.slice(0, MAX_NAMES).join(", ") + (count > MAX_NAMES ? ` and ${count - MAX_NAMES} more` : "");

function checkDescription({ name, description: text }: ToolSummary): Finding | undefined {
  if (!text)
    return { code: "missing_description", message: "It has no description, so an agent must guess what it does." };
  const singular = (word: string) => word.replace(/s$/, "");
  const named = new Set(splitWords(name).map(singular));
  const meaningful = splitWords(text).filter((word) => !FILLER.has(word));
  if (meaningful.length > 1 && meaningful.some((word) => !named.has(singular(word)))) return undefined;
  return { code: "vague_description", message: "Its description says no more than its name does." };
}

function checkInputs({ inputSchema }: ToolSummary): Finding | undefined {
  // A list of allowed values explains itself, and a $ref may lead to a description.
  const undescribed = Object.entries(asObject(inputSchema.properties)).filter(([, property]) => {
    const { description: text, enum: allowed, $ref } = asObject(property);
    return !(typeof text === "string" && text.trim()) && !allowed && !$ref;
  });
  if (undescribed.length === 0) return undefined;
  return {
    code: "undescribed_inputs",
    message: `These inputs have no description: ${listNames(undescribed.map(([name]) => name))}.`,
  };
}

function checkLabels({ name, labels: { readOnlyHint, destructiveHint } }: ToolSummary): Finding | undefined {
  const parts = splitWords(name);
  const isVerb = (word: string) => READS.has(word) || CHANGES.has(word) || DESTROYS.has(word);
  // In get_refund the second word is a noun. In get_or_create the word after "or" is another verb.
  const first = parts.findIndex(isVerb);
  const verbs = parts.filter(
    (word, at) => isVerb(word) && (at === first || /^(and|or|then)$/.test(parts[at - 1] ?? "")),
  );
  const contradiction = (verb: string | undefined, claim: string) =>
    verb ? { code: "contradicts_label", message: `Its name says "${verb}", but it is labelled ${claim}.` } : undefined;
  const changing = verbs.find((verb) => !READS.has(verb));
  if (readOnlyHint) return contradiction(changing, "read-only");
  if (destructiveHint === false)
    return contradiction(
      verbs.find((verb) => DESTROYS.has(verb)),
      "not destructive",
    );
  return destructiveHint && !changing ? contradiction(verbs[0], "destructive") : undefined;
}

function checkTexts(
  { name, title, description: text, inputSchema }: ToolSummary,
  code: string,
  find: (text: string) => string | undefined,
  wording: (found: string) => string,
): Finding | undefined {
  const places = { name: [name], title: [title], description: [text], "input schema": allStrings(inputSchema) };
  for (const [place, texts] of Object.entries(places)) {
    const found = texts.values().map(find).find(Boolean);
    if (found) return { code, message: `Its ${place} ${wording(found)}.` };
  }
  return undefined;
}

/**
 * Returns keys for the meaningful words of a tool's name and description, in any order. Tools that share a key are
 * alike.
 */
function similarityKeys({ name, description: text }: ToolSummary): string[] {
  const plain = (word: string) =>
    FETCHES.has(word.replace(/e?s$/, "")) || FETCHES.has(word.replace(/s$/, "")) ? "get" : word;
  const bag = (from: string) =>
    [
      ...new Set(
        splitWords(from)
          .filter((word) => !FILLER.has(word))
          .map(plain),
      ),
    ].sort();
  const [named, described] = [bag(name.replace(/([_.-]v|V)\d+$/, "")), bag(text)];
  return [named.length > 0 && `name ${named}`, described.length > 1 && `description ${described}`].filter(
    (key) => key !== false,
  );
}

/** Returns a function that reviews one of these tools. The whole list is needed to find near duplicates. */
export function createReviewer(tools: ToolSummary[]): (tool: ToolSummary) => Finding[] {
  const keys = new Map(tools.map((tool) => [tool, similarityKeys(tool)]));
  const groups = Map.groupBy(
    tools.flatMap((tool) => keys.get(tool)?.map((key) => ({ key, name: tool.name })) ?? []),
    ({ key }) => key,
  );

  function checkDuplicates(tool: ToolSummary): Finding | undefined {
    const group = keys
      .get(tool)
      ?.map((key) => groups.get(key) ?? [])
      .find(({ length }) => length > 1);
    if (!group) return undefined;
    const others = group.slice(0, MAX_NAMES + 1).flatMap(({ name }) => (name === tool.name ? [] : name));
    return {
      code: "near_duplicate",
      message: `It is hard to tell from ${listNames(others, group.length - 1)}, so an agent may call the wrong one.`,
    };
  }

  const runChecks = (tool: ToolSummary) => [
    checkTexts(tool, "instructs_model", findInstruction, (found) => `gives the model an instruction: "${found}"`),
    checkTexts(
      tool,
      "hidden_characters",
      findHiddenCharacter,
      (found) => `holds characters that a person cannot see, such as ${found}`,
    ),
    checkLabels(tool),
    checkDescription(tool),
    checkInputs(tool),
    checkDuplicates(tool),
  ];
  return (tool) => runChecks(tool).filter((finding) => finding !== undefined);
}
