// Finds the verb of a request, which says what kind of action is wanted.
import { ALSO_NOUNS, type Intent, VERBS } from "./verbs.ts";
import { isPlural, isTelling, isTime, PARTICLE, termsOf } from "./words.ts";

export interface Verb {
  intent: Intent;
  /** The places of the verb's words in the request. */
  places: number[];
  /** How much the verb counts as a search term. */
  weight: number;
}

const QUESTION =
  /^(what|which|who|whom|whose|when|where|why|how|is|are|was|were|has|did|does|can|will|am|any|anything|welche|wer|wie|wann)$/;
const DETERMINER =
  /^(an?|the|this|these|those|my|our|their|his|her|its?|them|me|us|some(one|body)?|all|every|each|another|two|three|several|v?\d+)$/;
/** With something between its two words, each of these means something else: "kick someone off a team". */
const INSEPARABLE = /^(kick|pull)$/;
const NEW_CLAUSE = /^([,;:]|to|and|then)$/;
/** Matches a verb such as "unpin", and no adjective such as "unpaid". */
const UNDOING = /^un(?!der|it|i[foqv])\p{L}{3,}(?<!ed|[^s]s|ing|ble|paid|read|sent|seen|sold|known|usual)$/u;

const isContent = (word: string) => termsOf(word).some((term) => isTelling(term) && !isTime(term));
const speaksOfSeveral = (words: string[]) =>
  words.some((word) => /^(all|every|everything|who|which)$/.test(word) || (isPlural(word) && isContent(word)));

/** Whether an object such as "the invoice" starts here. "This year" is none. */
const startsObject = ([first = "", second = ""]: string[]) =>
  DETERMINER.test(first) && !(/^(this|every|each)$/.test(first) && termsOf(second).some(isTime));

/** Reads the verb at this place, if there is one. Its particle may come later, as in "write the invoice off". */
function verbAt(words: string[], at: number): Verb | undefined {
  const [word = "", ...rest] = words.slice(at);
  const [next = ""] = rest;
  const particle = words.findLastIndex((each, place) => place > at && PARTICLE.test(each) && !INSEPARABLE.test(word));
  const hasDestination = !isPlural(next) && rest.slice(1).some((each) => /^(to|into)$/.test(each));
  const isUsedAsVerb = startsObject(rest) || /..ing$/.test(next) || hasDestination;
  const isNoun = next === "of" || (ALSO_NOUNS.has(word) && !isUsedAsVerb);
  for (const places of [[at, at + 1], [at, particle], ...(isNoun ? [] : [[at]])]) {
    const known = VERBS.get(places.map((place) => words[place] ?? "-").join(" "));
    if (known) return { ...known, places };
  }
  if (UNDOING.test(word)) return { intent: "stop", places: [at], weight: 1 };
  // Any other word is a verb if an object follows it, as in "refund a payment".
  const hasObject = startsObject(PARTICLE.test(next) || /...ing$/.test(next) ? rest.slice(1) : rest);
  const isPlain = isContent(word) && !isPlural(word) && !/[^e]ed$|...ing$/.test(word);
  return hasObject && isPlain ? { intent: "write", places: [at], weight: 1 } : undefined;
}

/** Looks at the first word, then at those that open a clause, and then anywhere, as in `issueDelete` or in German. */
function statedVerb(words: string[]): Verb | undefined {
  const [first = "", second = ""] = words;
  if (QUESTION.test(first) || (first === "do" && !DETERMINER.test(second)))
    return { intent: "get", places: [], weight: 0 };
  const verbs = words.map((_, at) => verbAt(words, at));
  return (
    verbs.find((verb, at) => verb && (at === 0 || NEW_CLAUSE.test(words[at - 1] ?? ""))) ??
    verbs.find((verb, at) => verb?.weight === 0 && verb.intent !== "write" && !DETERMINER.test(words[at - 1] ?? "")) ??
    (words.length <= 3 ? verbs.at(-1) : undefined)
  );
}

/** Reads a request's words, in lower case. Without a clear verb, its first word may still be one, as in "pin message". */
export function findVerb(words: string[]): Verb {
  const [first = ""] = words;
  const isSeveral = speaksOfSeveral(words);
  const verb = statedVerb(words);
  // To save or make something "as a PDF" is to fetch it.
  if (verb?.intent === "add" && /\bas (a )?(pdf|csv|zip)\b|^make a pdf/.test(words.join(" ")))
    return { ...verb, intent: "produce" };
  if (verb) return verb.intent === "get" && isSeveral ? { ...verb, intent: "list" } : verb;
  // A request may say how things should be, or tell of something that has to be recorded: "the client accepted our quote".
  const isReported = (word: string, at: number) =>
    /[^e]ed$|^(paid|got|sent)$/.test(word) && startsObject(words.slice(at + 1));
  if (words.some((word) => /^(should|must)$/.test(word)) || words.some(isReported))
    return { intent: "write", places: [], weight: 1 };
  if (isSeveral) return { intent: "things", places: [], weight: 1 };
  return { intent: "thing", places: first.endsWith("ed") ? [] : [0], weight: 1 };
}
