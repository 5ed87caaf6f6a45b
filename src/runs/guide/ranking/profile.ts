// Works out what an operation is about: its subject, and how strongly each term speaks for it.
import { actionsOf, isNoun } from "./action.ts";
import { inputTexts } from "./inputs.ts";
import { ownName, readPath, type Searchable } from "./searchable.ts";
import type { Action } from "./verbs.ts";
import { pairsOf, spellingsOf, termSet, termsOf } from "./words.ts";

/** How strongly a term speaks for an operation, by where it was found. */
const STRENGTH = {
  subject: 1,
  context: 0.8,
  headline: 0.7,
  changed: 0.55,
  name: 0.45,
  value: 0.4,
  connection: 0.4,
  description: 0.3,
  output: 0.25,
  inputDescription: 0.2,
};
const DESCRIPTION_CHARACTERS = 600;
const MAX_OUTPUT_FIELDS = 80;

export interface Profile {
  actions: Action[];
  /** The terms of its name and path. The thing that it acts on has weight 1, and what that thing belongs to has less. */
  subject: [term: string, weight: number][];
  /** The terms of the first sentence said about it. */
  headline: string[];
  isDeprecated: boolean;
}

const withoutMarkup = (text: string) => text.replace(/<[^<>]*>|\]\([^()]*\)|https?:\S+/g, " ");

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

/** Returns an operation's profile, and the strength of each of its terms. `spell` is `spellingsOf` with a cache. */
export function profileOf(operation: Searchable, spell = spellingsOf): [Profile, Map<string, number>] {
  const { reference, route, summary, inputSchema, outputFields = [] } = operation;
  const description = withoutMarkup(operation.description).slice(0, DESCRIPTION_CHARACTERS);
  const [headline = ""] = (summary || description).trim().split(/\.\s|\n/);
  const subject = subjectOf(operation, new Set(spell(`${summary} ${description}`)));

  const actions = actionsOf(operation, headline);

  const strengths = new Map<string, number>();
  function add(terms: string[], strength: number) {
    for (const term of terms) if (strength > (strengths.get(term) ?? 0)) strengths.set(term, strength);
  }
  for (const [term, weight] of subject) add([term], weight === 1 ? STRENGTH.subject : STRENGTH.context);
  add(
    spell(
      `${ownName(reference)} ${readPath(route)
        .segments.filter((each) => !each.includes("{"))
        .join(" ")}`,
    ),
    STRENGTH.headline,
  );
  add(spell(headline), headline.length > 120 ? STRENGTH.name : STRENGTH.headline);
  add(pairsOf(spell(ownName(reference))), STRENGTH.context);
  add(pairsOf(spell(headline)), STRENGTH.headline);
  add(spell(reference), STRENGTH.connection);
  add(spell(`${summary} ${description} ${route.slice(0, DESCRIPTION_CHARACTERS)}`), STRENGTH.description);
  for (const { kind, text, depth } of inputTexts(inputSchema))
    if (kind === "description") add(spell(withoutMarkup(text)), STRENGTH.inputDescription);
    else {
      const strength = actions.includes("update") ? STRENGTH.changed : STRENGTH[kind];
      add(spell(text), strength / (1 + depth));
      if (depth === 0) add(pairsOf(spell(text)), STRENGTH.subject);
    }
  if (operation.isRead)
    for (const { path } of outputFields.slice(0, MAX_OUTPUT_FIELDS))
      add(spell(path.slice(path.lastIndexOf(".") + 1)), STRENGTH.output);

  const profile = {
    actions,
    subject,
    headline: [...new Set(termsOf(headline).filter(isNoun))],
    isDeprecated: /deprecated|legacy|no longer recommended/i.test(
      `${reference} ${summary} ${description.slice(0, 200)}`,
    ),
  };
  return [profile, strengths];
}
