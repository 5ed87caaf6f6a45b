// Reads a request in plain words: what kind of action it asks for, and the things that it mentions.
import { findVerb, type Verb } from "./intent.ts";
import type { Intent } from "./verbs.ts";
import { type Meaning, phrasesIn } from "./vocabulary.ts";
import { isPlural, isTelling, isTime, pairsOf, spellingsOf, splitCamelCase, termsOf } from "./words.ts";

/** What a word does in a request. In "remove a label from an issue", the label is the object and the issue the setting. */
type Role = "verb" | "object" | "setting";

/** A word or a phrase of a request, with everything that it may stand for. */
export interface Mention {
  /** The term as it was written. A phrase has none. */
  term?: string;
  meanings: Meaning[];
  /** How much it counts. An ordinary word counts 1. */
  weight: number;
  role: Role;
  /** The place of its last word in the request. */
  end: number;
}

const WEIGHT = { setting: 0.65, name: 0.6, time: 0.35, filler: 0.5, phrase: 1.2, inPhrase: 0.5, pair: 0.4 };
const A_PERSON = ["user", "member", "customer", "contact"].map((word) => ({ terms: termsOf(word), weight: 0.4 }));

const LEAD_IN =
  /^\s*(?:(?:please|bitte|just|now|[a-z]{4,}(?<!pp|ep|mb|th|ek|er|ar)ly|help me|let's|(?:how )?(?:do|can|could|should) i|(?:can|could|would) you|how (?:do|can) we|how to|(?:(?:i|we)(?:'d| would)? )?(?:want|need|like|have) to)\s+)+(?=\S)/i;
/** Matches a verb that the request rules out, as in "without deleting it". */
const RULED_OUT =
  /\b(?:without|instead of|rather than) \p{L}+ing\b|\b(?:don't|do not|never|not to|but not) (?!be |been )\p{L}+/giu;
const SETTING = /^(for|from|in|on|to|of|with|by|at|so|because|when|if|that|about|against|but|von|vom|aus)$/;

/** Replaces the values in a request with the kind of thing that they are. */
const withoutValues = (text: string) =>
  text
    .replace(/(?<!\S)[^\s@]+@\S+\.\w+/g, " email ")
    .replace(/(?<!\S)[+]1\b|\p{Extended_Pictographic}/gu, " react ")
    .replace(/https?:\/\/\S+/g, " url ")
    .replace(/[$€£]\s?\d[\d,.]*k?/g, " 0 amount ")
    .replace(/\d\s?%/g, " 0 percent ")
    .replace(/(?<!\S)#\p{L}[\w-]*/gu, " channel ")
    .replace(/(?<!\S)[\w/.-]+\.(json|ya?ml|toml|md|txt|[jt]sx?|py|go|rs|java|xml|lock)\b/g, " source file ");

const literally = (term: string): Meaning => ({ terms: [term], weight: 1 });

/** The other side of a verb that undoes something: "pin" for "unpin", and "unwatch" for "stop watching". */
const opposites = (term: string, next = ""): Meaning[] =>
  term.startsWith("un") ? [{ terms: termsOf(term.slice(2)), weight: 0.8 }] : termsOf(`un${next}`).map(literally);

/** Returns the place after which a request says where or why, and no longer what. */
function findSetting(words: string[], { places: [start = 0, particle] }: Verb): number {
  const objectStart = particle === start + 1 ? start + 2 : start + 1;
  // A preposition straight after the verb belongs to it, as in "get rid of", unless it is "from".
  const at = words.findIndex((word, place) =>
    place === objectStart ? word === "from" : place > objectStart && (SETTING.test(word) || place === particle),
  );
  // In "invoices sent last week" and "issues mentioning timeouts", what follows the plural is a filter.
  if (isPlural(words[0] ?? "") && /(ed|ing)$|^(sent|paid|due|with|for|in|on|from|that)$/.test(words[1] ?? "")) return 0;
  return at < 0 ? words.length : at;
}

/** Returns one mention for each term, in order. Those that say nothing have weight 0. */
function wordMentions(written: string[], verb: Verb): (Mention & { term: string })[] {
  const words = written.map((word) => word.toLowerCase());
  const settingStart = findSetting(words, verb);
  return words.flatMap((word, at) =>
    termsOf(word).map((term, _, { length }) => {
      const isSetting = at > settingStart;
      const isValue = isTime(term) || /^\d{1,3}$/.test(term);
      const isName = at > 0 && /^\p{Lu}\p{Ll}/u.test(written[at] ?? "") && words.length > 3 && !isTime(term);
      const isAside = isSetting || isValue || words[at + 1] === "s" || (isName && at > 1);
      const role = verb.places[0] === at ? "verb" : isAside ? "setting" : "object";
      const meanings = (length === 1 ? spellingsOf(word) : [term]).map(literally);
      if (isName) meanings.push(...A_PERSON);
      if (role === "verb" && verb.intent === "stop") meanings.push(...opposites(term, words[at + 1]));
      const weight =
        (isTelling(term) ? 1 : 0) *
        (verb.places.includes(at) ? verb.weight : 1) *
        (isValue ? WEIGHT.time : 1) *
        (isName ? WEIGHT.name : 1) *
        (isSetting ? WEIGHT.setting : 1);
      return { term, meanings, weight, role, end: at };
    }),
  );
}

/** Gives the words their everyday meanings, and returns a mention for each phrase that they make. */
function applyVocabulary(words: ReturnType<typeof wordMentions>): Mention[] {
  const phrases: Mention[] = [];
  const inPhrases = new Set<Mention>();
  for (const { places, isLoose, meanings } of phrasesIn(words.map(({ term }) => term))) {
    const parts = places.flatMap((place) => words[place] ?? []);
    const [first] = parts;
    if (!first) continue;
    const { end } = parts.at(-1) ?? first;
    if (parts.length > 1) {
      const weight = WEIGHT.phrase * (first.role === "setting" && !isLoose ? WEIGHT.setting : 1);
      phrases.push({ meanings, weight, role: isLoose && first.role === "object" ? "setting" : first.role, end });
      for (const part of isLoose ? [] : parts) inPhrases.add(part);
    } else if (isTelling(first.term)) first.meanings.push(...meanings);
    else phrases.push({ meanings, weight: WEIGHT.filler, role: "setting", end });
  }
  for (const word of inPhrases) word.weight *= WEIGHT.inPhrase;
  return phrases;
}

/** Returns mentions for neighbouring words, which may be a field's name (`due_date`) or one word (stopwatch). */
function pairMentions(words: ReturnType<typeof wordMentions>): Mention[] {
  const telling = words.filter(({ term }) => isTelling(term));
  return telling.slice(1).map(({ term, end }, at) => {
    const before = telling[at];
    const pair = [before?.term ?? "", term];
    const compound = before?.role === "verb" ? [] : termsOf(pair.join(""));
    return { meanings: [...pairsOf(pair), ...compound].map(literally), weight: WEIGHT.pair, role: "setting", end };
  });
}

export function readRequest(text: string): { intent: Intent; mentions: Mention[] } {
  const plain = withoutValues(text.normalize("NFC").replaceAll("’", "'").replace(RULED_OUT, " ")).replace(LEAD_IN, "");
  const written = splitCamelCase(plain).match(/[\p{L}\p{N}\p{M}]+|[,;:]/gu) ?? [];
  const verb = findVerb(written.map((word) => word.toLowerCase()));
  const stated = wordMentions(written, verb);
  // A request that is only a verb, such as "delete", looks for that verb.
  const words = stated.some(({ weight }) => weight > 0) ? stated : wordMentions(written, { ...verb, weight: 1 });
  const phrases = [...applyVocabulary(words), ...pairMentions(words)];
  const counted = words.filter(({ weight }) => weight > 0);
  const distinct = counted.filter(({ term }, at) => counted.findIndex((each) => each.term === term) === at);
  return { intent: verb.intent, mentions: [...distinct, ...phrases] };
}
