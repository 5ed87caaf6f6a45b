// What a person should know of each tool before enabling it, found without a model. A finding advises and stops nothing.
import { asObject, type JsonObject } from "../../../platform/json.ts";
import { hiddenCharacterIn, instructionIn, textsIn } from "./instructions.ts";

export interface Reviewed {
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
const SHOWN = 5;

/** Scripts that put no spaces between words count a word for each character. */
const wordsOf = (text: string): string[] =>
  text
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{M}]+|\d+/gu) ?? [];

const listed = (names: string[], count = names.length) =>
  names.slice(0, SHOWN).join(", ") + (count > SHOWN ? ` and ${count - SHOWN} more` : "");

function description({ name, description: text }: Reviewed): Finding | undefined {
  if (!text)
    return { code: "missing_description", message: "It has no description, so an agent must guess what it does." };
  const singular = (word: string) => word.replace(/s$/, "");
  const named = new Set(wordsOf(name).map(singular));
  const telling = wordsOf(text).filter((word) => !FILLER.has(word));
  if (telling.length > 1 && telling.some((word) => !named.has(singular(word)))) return undefined;
  return { code: "vague_description", message: "Its description says no more than its name does." };
}

function inputs({ inputSchema }: Reviewed): Finding | undefined {
  // A list of allowed values explains itself, and a reference may lead to a description.
  const bare = Object.entries(asObject(inputSchema.properties)).filter(([, property]) => {
    const { description: text, enum: allowed, $ref } = asObject(property);
    return !(typeof text === "string" && text.trim()) && !allowed && !$ref;
  });
  if (bare.length === 0) return undefined;
  return {
    code: "undescribed_inputs",
    message: `These inputs have no description: ${listed(bare.map(([name]) => name))}.`,
  };
}

function label({ name, labels: { readOnlyHint, destructiveHint } }: Reviewed): Finding | undefined {
  const parts = wordsOf(name);
  const isVerb = (word: string) => READS.has(word) || CHANGES.has(word) || DESTROYS.has(word);
  // In get_refund the second word is a noun. In get_or_create it is a verb again.
  const first = parts.findIndex(isVerb);
  const verbs = parts.filter(
    (word, at) => isVerb(word) && (at === first || /^(and|or|then)$/.test(parts[at - 1] ?? "")),
  );
  const against = (verb: string | undefined, claim: string) =>
    verb ? { code: "contradicts_label", message: `Its name says "${verb}", but it is labelled ${claim}.` } : undefined;
  const changing = verbs.find((verb) => !READS.has(verb));
  if (readOnlyHint) return against(changing, "read-only");
  if (destructiveHint === false)
    return against(
      verbs.find((verb) => DESTROYS.has(verb)),
      "not destructive",
    );
  return destructiveHint && !changing ? against(verbs[0], "destructive") : undefined;
}

function inAnyText(
  { name, title, description: text, inputSchema }: Reviewed,
  code: string,
  find: (text: string) => string | undefined,
  wording: (found: string) => string,
): Finding | undefined {
  const places = { name: [name], title: [title], description: [text], "input schema": textsIn(inputSchema) };
  for (const [place, texts] of Object.entries(places)) {
    const found = texts.values().map(find).find(Boolean);
    if (found) return { code, message: `Its ${place} ${wording(found)}.` };
  }
  return undefined;
}

/** Two tools are alike when these are the same: the telling words of a name or of a description, in any order. */
function likenesses({ name, description: text }: Reviewed): string[] {
  const plain = (word: string) =>
    FETCHES.has(word.replace(/e?s$/, "")) || FETCHES.has(word.replace(/s$/, "")) ? "get" : word;
  const bag = (from: string) =>
    [
      ...new Set(
        wordsOf(from)
          .filter((word) => !FILLER.has(word))
          .map(plain),
      ),
    ].sort();
  const [named, described] = [bag(name.replace(/([_.-]v|V)\d+$/, "")), bag(text)];
  return [named.length > 0 && `name ${named}`, described.length > 1 && `description ${described}`].filter(
    (key) => key !== false,
  );
}

/** Gives the function that reviews any one of these tools. */
export function reviewerOf(tools: Reviewed[]): (tool: Reviewed) => Finding[] {
  const keys = new Map(tools.map((tool) => [tool, likenesses(tool)]));
  const groups = Map.groupBy(
    tools.flatMap((tool) => keys.get(tool)?.map((key) => ({ key, name: tool.name })) ?? []),
    ({ key }) => key,
  );

  function duplicates(tool: Reviewed): Finding | undefined {
    const group = keys
      .get(tool)
      ?.map((key) => groups.get(key) ?? [])
      .find(({ length }) => length > 1);
    if (!group) return undefined;
    const others = group.slice(0, SHOWN + 1).flatMap(({ name }) => (name === tool.name ? [] : name));
    return {
      code: "near_duplicate",
      message: `It is hard to tell from ${listed(others, group.length - 1)}, so an agent may call the wrong one.`,
    };
  }

  const findingsOf = (tool: Reviewed) => [
    inAnyText(tool, "instructs_model", instructionIn, (found) => `gives the model an instruction: "${found}"`),
    inAnyText(
      tool,
      "hidden_characters",
      hiddenCharacterIn,
      (found) => `holds characters that a person cannot see, such as ${found}`,
    ),
    label(tool),
    description(tool),
    inputs(tool),
    duplicates(tool),
  ];
  return (tool) => findingsOf(tool).filter((finding) => finding !== undefined);
}
