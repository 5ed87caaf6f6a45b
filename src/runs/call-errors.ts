// Code often turns an error into text, which loses its data. So the message of a failed call says which call it was, and
// what the system said. This is only for unsaved code: a function's errors are logged, and a system's words must not be.
import { CountersignError } from "../platform/errors.ts";
import { asArray, isObject } from "../platform/json.ts";
import { cutText } from "./answers/text-size.ts";
import { joinSentences } from "./portable/wording.ts";

const WORDS_BYTES = 300;
const MAX_DEPTH = 3;
/** Where the usual formats of errors have their message, the most telling first. */
const MESSAGE_KEYS = ["message", "Message", "detail", "error_description", "error", "errors", "title", "reason"];

/** The message in the body of a system's error, which has been redacted already. Markup and cut JSON have none. */
function messageIn(body: unknown, depth = 0): string | undefined {
  if (typeof body === "string") return /^\s*[<{[]/.test(body) ? undefined : body.replace(/\s+/g, " ").trim();
  if (depth === MAX_DEPTH) return undefined;
  const parts = isObject(body) ? MESSAGE_KEYS.map((key) => body[key]) : asArray(body).slice(0, 1);
  return parts.map((part) => messageIn(part, depth + 1)).find(Boolean);
}

/** `name` is the operation or function as the code called it. */
export function describeFailedCall(name: string, { code, message, data }: CountersignError): CountersignError {
  const isNamed = message.includes(name.replace(/^\w+\.(?=\w+\.)|\.page$/g, ""));
  const words = code === "upstream_failed" && messageIn(data.body);
  const sentences = [
    message,
    isNamed ? "" : `The call was ${name}.`,
    words ? `The system said: ${JSON.stringify(cutText(words, WORDS_BYTES))}` : "",
  ];
  return new CountersignError(code, joinSentences(sentences), data);
}
