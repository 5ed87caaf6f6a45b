// Answers one run's lookups. A replay gets the answers that the run got, or is found to differ: an answer is either in the
// journal, or part of the step's checksum.
import { crc32 } from "node:zlib";
import { createAnswers, refuseLong } from "./answers.ts";
import { FORMATTER_BYTES, type Formatter, formatterFor } from "./formatters.ts";
import { createLongNumbers } from "./long-numbers.ts";

type Answers = ReturnType<typeof createAnswers>;

export type LookupName = keyof Answers["journaled"] | keyof Answers["repeated"];

/** Parsed JSON takes many times its length. */
const MAX_VALUES_CHARACTERS = 8_000_000;
/** What a kept answer takes besides its characters. */
const ANSWER_BYTES = 32;

export type Tape = ReturnType<typeof createTape>;

/** Holds one step's answers. For a replay, `earlier` has those that the journal kept. */
export function createTape(earlier?: string[]) {
  const kept: string[] = [];
  let [position, checksum] = [0, 0];
  return {
    kept,
    keep(answer: () => string): string {
      if (earlier) return earlier[position++] ?? "[]";
      const text = answer();
      kept.push(text);
      return text;
    },
    check(answer: string): string {
      checksum = crc32(answer, checksum);
      return answer;
    },
    /** It is 0 for a step without lookups. */
    checksum: () => checksum,
    isUsedUp: () => position === (earlier?.length ?? 0),
  };
}

export function createLookups() {
  const longNumbers = createLongNumbers();
  const formatters = new Map<string, Formatter>();
  let heldBytes = 0;

  const { journaled, repeated } = createAnswers((description) => {
    let formatter = formatters.get(description);
    if (formatter) return formatter;
    refuseLong(description.length);
    formatter = formatterFor(description);
    formatters.set(description, formatter);
    heldBytes += FORMATTER_BYTES + description.length;
    return formatter;
  });

  /** Returns text after an equals sign, any other answer as the JSON of a list that holds it, and an error as JSON. */
  function answer(from: object, name: string, subject: string, json: string): string {
    try {
      if (from === journaled) refuseLong(Math.max(subject.length, json.length));
      else refuseLong(json.length, MAX_VALUES_CHARACTERS);
      const values = [longNumbers.restoreText(subject), ...longNumbers.parse(json)];
      const value = Reflect.apply(Reflect.get(from, name), undefined, values);
      if (value === undefined) return "[]";
      return longNumbers.disguiseText(typeof value === "string" ? `=${value}` : JSON.stringify([value]));
    } catch (error) {
      const { name, message } = error instanceof Error ? error : new Error(String(error));
      return JSON.stringify({ name, message });
    }
  }

  return {
    lookUp(tape: Tape, name: string, subject: string, json: string): string {
      if (Object.hasOwn(repeated, name)) return tape.check(answer(repeated, name, subject, json));
      const kept = Object.hasOwn(journaled, name) ? tape.keep(() => answer(journaled, name, subject, json)) : "[]";
      heldBytes += kept.length + ANSWER_BYTES;
      return kept;
    },
    learn: longNumbers.learn,
    hasLongNumbers: longNumbers.hasAny,
    /** The memory that the run's formatters and kept answers take. */
    heldBytes: () => heldBytes,
  };
}
