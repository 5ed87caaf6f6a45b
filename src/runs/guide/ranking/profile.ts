// Works out what an operation is about: its subject, and how strongly each term speaks for it.
import { actionsOf, isNoun } from "./action.ts";
import { inputTexts } from "./inputs.ts";
import { ownName, readPath, type Searchable } from "./searchable.ts";
import type { Action } from "./verbs.ts";
import { termSet, termsOf, withoutMarkup } from "./words.ts";

/** How strongly a term speaks for an operation, by where it was found. */
const STRENGTH = {
  subject: 1,
  context: 0.9,
  headline: 0.75,
  /** A field that an update can change. */
  changed: 0.7,
  /** Two neighbouring words of a description or of an output field, which say much more than either alone. */
  pair: 0.6,
  name: 0.45,
  value: 0.4,
  connection: 0.4,
  description: 0.4,
  inputDescription: 0.3,
  output: 0.2,
};
const DESCRIPTION_CHARACTERS = 2000;
const LONG_HEADLINE = 120;
const MAX_OUTPUT_FIELDS = 80;
const DEPRECATED = /deprecated|legacy|no longer recommended/i;

export interface Profile {
  actions: Action[];
  /** The terms of its name and path. The thing that it acts on has weight 1, and what that thing belongs to has less. */
  subject: [term: string, weight: number][];
  /** The terms of the first sentence said about it. */
  headline: string[];
  isDeprecated: boolean;
}

/** Nouns that APIs add to the name of a thing, and that people leave out: a checkout session, a history record. */
const PLAIN_NOUNS = termSet("session record entry endpoint resource info data detail feed current api");

/** Splits a word such as "lineitems" in two, if the operation's own description has both halves. */
function halves(term: string, described: Set<string>): string[] {
  for (let at = 3; at <= term.length - 3; at++) {
    const parts = termsOf(`${term.slice(0, at)} ${term.slice(at)}`);
    if (parts.every((part) => described.has(part))) return parts;
  }
  return [term];
}

function subjectOf({ reference, route }: Searchable, described: Set<string>): Profile["subject"] {
  const { segments } = readPath(route);
  const nounsOf = (text: string) =>
    termsOf(text)
      .flatMap((term) => halves(term, described))
      .filter(isNoun);
  const fixed = segments.map((segment) => nounsOf(segment.replace(/\{.*?\}/g, " "))).filter(({ length }) => length > 0);
  const parameters = termsOf(segments.filter((segment) => segment.includes("{")).join(" "));
  const [name = ""] = ownName(reference).split(/By(?=\p{Lu})|_by_/u);
  const named = nounsOf(name).filter((term) => !parameters.includes(term));
  const head = fixed.findLast((terms) => terms.some((term) => !PLAIN_NOUNS.has(term))) ?? fixed.at(-1) ?? named;
  const weightOf = (term: string) => {
    if (PLAIN_NOUNS.has(term) && head.some((each) => !PLAIN_NOUNS.has(each))) return 0.25;
    return head.includes(term) ? 1 : 0.65;
  };
  return [...new Set([...fixed.flat(), ...named])].map((term) => [term, weightOf(term)]);
}

/** The terms of a text: one for each word, and one for each two neighbours. */
export type Spelled = Record<"words" | "pairs", string[]>;
type Spell = (text: string) => Spelled;
type Terms = [terms: string[], strength: number];

const withPairs = ({ words, pairs }: Spelled, strength: number): Terms[] => [
  [words, strength],
  [pairs, STRENGTH.pair],
];

function* inputTerms(inputSchema: unknown, isUpdate: boolean, spell: Spell): Generator<Terms> {
  for (const { kind, text, depth } of inputTexts(inputSchema)) {
    if (kind === "description") yield* withPairs(spell(text), STRENGTH.inputDescription);
    else {
      yield [spell(text).words, (isUpdate ? STRENGTH.changed : STRENGTH[kind]) / (1 + depth)];
      if (depth === 0) yield [spell(text).pairs, STRENGTH.subject];
    }
  }
}

/** Returns an operation's profile, and the strength of each of its terms. `spell` splits a text into terms. */
export function profileOf(operation: Searchable, spell: Spell): [Profile, Map<string, number>] {
  const { reference, route, summary, inputSchema, outputFields = [] } = operation;
  const description = withoutMarkup(operation.description).slice(0, DESCRIPTION_CHARACTERS);
  const [headline = ""] = (summary || description).trim().split(/\.\s|\n/);
  const described = spell(`${summary} ${description}`);
  const subject = subjectOf(operation, new Set(described.words));
  const actions = actionsOf(operation, headline);
  const name = spell(ownName(reference));
  const outputs = actions.includes("get") || actions.includes("list") ? outputFields.slice(0, MAX_OUTPUT_FIELDS) : [];

  const sources: Terms[] = [
    ...subject.map(([term, weight]): Terms => [[term], weight === 1 ? STRENGTH.subject : STRENGTH.context]),
    [name.pairs, STRENGTH.context],
    [[...name.words, ...spell(headline).pairs], STRENGTH.headline],
    [spell(headline).words, headline.length > LONG_HEADLINE ? STRENGTH.name : STRENGTH.headline],
    [spell(reference).words, STRENGTH.connection],
    ...withPairs(described, STRENGTH.description),
    [spell(route.slice(0, DESCRIPTION_CHARACTERS)).words, STRENGTH.description],
    ...inputTerms(inputSchema, actions.includes("update"), spell),
    ...outputs.flatMap(({ path }) => withPairs(spell(path.slice(path.lastIndexOf(".") + 1)), STRENGTH.output)),
  ];
  const strengths = new Map<string, number>();
  for (const [terms, strength] of sources)
    for (const term of terms) if (strength > (strengths.get(term) ?? 0)) strengths.set(term, strength);

  const isDeprecated = DEPRECATED.test(`${reference} ${summary} ${description.slice(0, 200)}`);
  return [{ actions, subject, headline: [...new Set(termsOf(headline).filter(isNoun))], isDeprecated }, strengths];
}
