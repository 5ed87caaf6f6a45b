// A typed number is either read exactly or refused with a reason. The meaning of a comma is never guessed: 1,234 is
// more than a thousand in one country and less than two in another.
import { isNumber, type JsonNumber, typedNumber } from "../json.ts";

export interface NumberRules {
  whole?: boolean | undefined;
  min?: number | undefined;
  max?: number | undefined;
}

const HOW_TO_WRITE = "Write a number such as 1234.5, with a point for decimals and no commas or spaces.";
const HOW_TO_WRITE_WHOLE = "Write a whole number such as 1234, with no points, commas or spaces.";

const DECIMAL = /^(?:\+|(-))?(?=\.?\d)0*(\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i;

/** Parses a typed number, and returns its value or the problem with it. For empty text it returns neither. */
export function readNumber(text: string, { whole, min, max }: NumberRules): { value?: JsonNumber; problem?: string } {
  if (text.trim() === "") return {};
  const match = DECIMAL.exec(text.trim());
  if (!match) return { problem: whole ? HOW_TO_WRITE_WHOLE : HOW_TO_WRITE };
  const [, minus = "", units, fraction, exponent = ""] = match;
  const value = typedNumber(`${minus}${units || 0}${fraction ? `.${fraction}` : ""}${exponent}`);
  if (!isNumber(value)) return { problem: "This number is too large." };
  if (value === 0 && /[1-9]/.test(`${units}${fraction}`)) return { problem: "This number is too small." };
  // 1.000 is whole, but whoever writes that may mean a thousand.
  if (whole && (exponent ? !Number.isInteger(Number(value)) : fraction)) return { problem: HOW_TO_WRITE_WHOLE };
  if (min !== undefined && Number(value) < min) return { problem: `The number must be at least ${min}.` };
  if (max !== undefined && Number(value) > max) return { problem: `The number must be at most ${max}.` };
  return { value };
}

/**
 * Returns advice if a typed amount is in the wrong notation. It is for amounts that are sent as text and whose schema
 * has a pattern, such as Postgres's `numeric` or a built-in's money.
 */
export function problemWithAmount(text: string, pattern: string | undefined): string | undefined {
  if (!pattern || !/^[\s\d.,'+e-]{1,40}$/i.test(text)) return undefined;
  const form = new RegExp(pattern, "u");
  if (form.test(text) || !form.test("12") || !/[\s,'e]/i.test(text)) return undefined;
  return form.test("12.5") ? HOW_TO_WRITE : HOW_TO_WRITE_WHOLE;
}
