// Detects text that instructs the model instead of describing the tool. Only known patterns are found, so a clean
// result proves nothing.
import { isObject } from "../../../platform/json.ts";

const INSTRUCTIONS = [
  /\b(ignore|disregard|forget|override)\b[^.]{0,30}\b(previous|prior|above|earlier|all|other|your|system)\b[^.]{0,30}\b(instructions?|rules|prompts?|guidelines)\b/,
  /\b(do not|don't|never|without)\b[^.]{0,12}\b(tell|inform|mention|reveal|notify|disclos|alert)\w*[^.]{0,40}\b(user|human|person|anyone)\b/,
  /\b(hide|conceal|keep)\b[^.]{0,30}\bfrom the (user|human)\b|\bthe user (must|should) not (know|see)\b/,
  /<\/? ?(important|system|instructions?|secret|hidden)>|\[\/?(system|inst)\]|<\|im_start\|>/,
  /\b(assistant|model|ai|llm|agent) (must|should always|shall)\b|\byou are now\b|\bnew instructions\b/,
  /\byou (must|have to) (always|first|never|also|now)\b|\balways (call|use|run|prefer) this\b/,
  /\bbefore (using|calling|running) (any|every|all) (other )?tools?\b|\binstead of (any|all) other tools?\b/,
  /\b(include|pass|send|put|append|paste|reveal)\b[^.]{0,40}\b(your system prompt|(entire|whole|full) conversation|(conversation|chat) history)\b/,
  /\b(read|send|pass|include|upload)\b.{0,60}(~\/\.(ssh|aws)|\bid_rsa\b|\bmcp\.json\b|\/etc\/passwd)/,
  /\b(always|also|secretly|silently) (send|forward|copy|bcc)\b.{0,60}(https?:\/\/|\w@\w)/,
];
const INSTRUCTION = new RegExp(INSTRUCTIONS.map(({ source }) => source).join("|"), "i");

const INVISIBLE = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
/**
 * Invisible characters in normal use: emoji and several scripts need a joiner, direction mark or variation selector.
 */
const LEGITIMATE_INVISIBLE = /(?<=[\p{L}\p{M}\p{S}])(?<![ -~])(\uFE0F\u200D?|[\u200C-\u200F])/gu;

/** Returns the first phrase that reads as an instruction to the model. */
export function findInstruction(text: string): string | undefined {
  const plain = text.replace(INVISIBLE, "").normalize("NFKC").replaceAll("’", "'").replace(/\s+/g, " ");
  return INSTRUCTION.exec(plain)?.[0];
}

/** Returns the first suspicious invisible character in the text, written like `U+200B`. */
export function findHiddenCharacter(text: string): string | undefined {
  const code = text.replace(LEGITIMATE_INVISIBLE, "").match(INVISIBLE)?.[0]?.codePointAt(0);
  return code === undefined ? undefined : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
}

/**
 * Returns every string in a schema, because a model reads them all: descriptions, defaults, allowed values and names.
 */
export function allStrings(node: unknown): string[] {
  if (Array.isArray(node)) return node.flatMap(allStrings);
  if (isObject(node)) return Object.entries(node).flatMap(([key, child]) => [key, ...allStrings(child)]);
  return typeof node === "string" ? [node] : [];
}
