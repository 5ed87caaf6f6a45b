// Ranks the operations that a caller holds against a request. A destructive operation is never first unless the request
// asks for it.
import { type Match, matchMentions } from "./matching.ts";
import type { Profile } from "./profile.ts";
import { readRequest } from "./request.ts";
import { ownName } from "./searchable.ts";
import type { TermIndex } from "./term-index.ts";
import { FITS, type Intent } from "./verbs.ts";

/** Below this score, the best match is as likely to be wrong as right. */
const WEAK_SCORE = 0.15;
/**
 * `given` keeps in sight an operation that matches only by its inputs, and `headline` is its first sentence's share.
 * `power` softens the whole, because people often do not know what a system calls the thing that they want.
 */
const COVERAGE = { given: 0.3, headline: 0.45, power: 0.75 };
const DEPRECATED = 0.7;
/** A word that says where or why is less likely to be what the operation acts on. */
const IN_SETTING = 0.55;
/** A meaning at least this close counts as having been said. */
const CLOSE = 0.75;

/** How closely the request says each term. */
function termsSaid(matches: Match[]): Map<string, number> {
  const said = new Map<string, number>();
  for (const { meanings, role, term: written } of matches) {
    const share = role === "setting" && written ? IN_SETTING : 1;
    for (const { terms, weight } of meanings)
      for (const term of terms) said.set(term, Math.max(said.get(term) ?? 0, weight * share));
  }
  return said;
}

/** The share of these operations that have each term in their subject. */
function subjectShares(index: TermIndex, places: number[]): Map<string, number> {
  const shares = new Map<string, number>();
  for (const place of places)
    for (const [term] of index.profiles[place]?.subject ?? [])
      shares.set(term, (shares.get(term) ?? 0) + 1 / places.length);
  return shares;
}

/**
 * How much of what an operation is about the request says. Most operations of a large API share their nouns, and this
 * puts "edit an issue" above "edit an issue's attachment".
 */
function coverage({ subject, headline }: Profile, said: Map<string, number>, shares: Map<string, number>): number {
  let [covered, whole] = [COVERAGE.given, COVERAGE.given];
  for (const [term, weight] of subject) {
    covered += weight * (said.get(term) ?? 0);
    // What most operations belong to, such as a repository, goes without saying.
    whole += weight === 1 || said.has(term) ? weight : weight * (1 - (shares.get(term) ?? 0) / 2);
  }
  const ofSubject = covered / whole;
  const ofHeadline = headline.reduce((sum, term) => sum + (said.get(term) ?? 0), 0) / (headline.length + 0.5);
  // A missing or wordy first sentence must not count much against an operation whose name says it all.
  return (1 - COVERAGE.headline) * ofSubject + COVERAGE.headline * Math.max(ofHeadline, ofSubject / 2);
}

/** How well the operation's kind of action fits. A write that is named after the verb fits, as in "refund payment". */
function actionFit({ actions, subject }: Profile, intent: Intent, verbs: Map<string, number>): number {
  const plain = Math.max(...actions.map((action) => FITS[intent][action]));
  const mayBeNamed = FITS[intent].act > 0.5 && (actions.includes("create") || actions.includes("act"));
  const isNamed = mayBeNamed && subject.some(([term, weight]) => weight === 1 && (verbs.get(term) ?? 0) >= CLOSE);
  return isNamed ? 1 : plain;
}

/**
 * Whether the request asks for what a destructive operation does. Its verb must be the operation's own or plainly say to
 * destroy, and its object must be the operation's. The object is the last noun: "remove the due date" and
 * "remove the due date from an issue" do not ask to delete an issue.
 */
function asksFor({ subject }: Profile, place: number, intent: Intent, matches: Match[]): boolean {
  if (FITS[intent].delete < 1) return false;
  // A word that nothing knows is probably a name, as in "ban spammer", unless a setting says whose it is.
  const hasSetting = matches.some(({ role, term, isFound }) => role === "setting" && term && isFound);
  const all = matches.filter(({ role }) => role === "object");
  const known = all.filter(({ isKnown }) => isKnown);
  const nouns = known.length === 0 && hasSetting ? all : known;
  const object = nouns.filter(({ end }) => nouns.every((other) => other.end <= end));
  const isInOperation = ({ strengths }: Match) => (strengths[place] ?? 0) > 0.5;
  if (matches.some((match) => match.role === "verb" && isInOperation(match)))
    return object.length === 0 || object.some(isInOperation);
  const said = termsSaid(object);
  return intent !== "stop" && subject.some(([term, weight]) => weight === 1 && said.has(term));
}

export interface Ranking<Item> {
  /** The best match first. */
  found: Item[];
  /** Each match's score, as a share of the first one's. */
  closeness: number[];
  /** Whether nothing matches, or the best match is poor. */
  isWeak: boolean;
}

/** Ranks `held`, which may be any part of what the index has, and returns the best `count`. */
export function rank<Item extends { reference: string }>(
  index: TermIndex,
  held: Item[],
  query: string,
  count: number,
): Ranking<Item> {
  const { intent, mentions } = readRequest(query);
  const places = held.map(({ reference }) => index.places.get(reference) ?? -1);
  const matches = matchMentions(index, places, mentions);
  const found = matches.filter(({ isFound }) => isFound);
  // A word that no operation has may be a value, such as a name, so it counts against a match only by half.
  const whole = matches.reduce((sum, each) => sum + each.importance * (each.isFound ? 1 : each.term ? 0.5 : 0), 0);
  const said = termsSaid(found);
  const shares = subjectShares(index, places);
  const verbs = termsSaid(found.filter(({ role, weight }) => role === "verb" && weight > 0.4));
  const name = query.trim();
  const names = [name, name.slice(name.indexOf(".") + 1)];

  const scored = held.flatMap((item, at) => {
    const place = places[at] ?? -1;
    const profile = index.profiles[place];
    const isNamed = names.includes(item.reference) || ownName(item.reference) === name;
    const matched = found.reduce((sum, { strengths, importance }) => sum + importance * (strengths[place] ?? 0), 0);
    if (!profile || (matched === 0 && !isNamed)) return [];
    const score =
      (matched / whole) *
      coverage(profile, said, shares) ** COVERAGE.power *
      actionFit(profile, intent, verbs) *
      (profile.isDeprecated ? DEPRECATED : 1);
    return { item, place, profile, isNamed, score: isNamed ? 2 : score };
  });
  scored.sort((a, b) => b.score - a.score);
  const first = scored.find(
    ({ profile, place, isNamed }) =>
      isNamed || !profile.actions.includes("delete") || asksFor(profile, place, intent, matches),
  );
  if (!first) return { found: [], closeness: [], isWeak: true };
  const best = [first, ...scored.filter((each) => each !== first)].slice(0, count);
  return {
    found: best.map(({ item }) => item),
    closeness: best.map(({ score }) => (first.score > 0 ? score / first.score : 1)),
    isWeak: first.score < WEAK_SCORE,
  };
}
