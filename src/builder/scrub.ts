// Removes secrets from a person's message to the Builder, before the message is stored or sent to a model.
import { bodyOf } from "../kinds/api/curl/operation.ts";
import { parseCurl } from "../kinds/api/curl/request.ts";
import { isPlaceholder, isSecretName, looksLikeKey, takeSecrets } from "../kinds/api/curl/secrets.ts";
import { type Found, findCommands } from "../kinds/api/curl/words.ts";
import { slotOf } from "../kinds/credential.ts";
import { CountersignError } from "../platform/errors.ts";
import { createRedactor } from "../platform/redaction.ts";

const MARK = "[redacted]";
const SHORTEST_SECRET = 4;
const MAX_SECRETS = 200;

const redactSecretField = (name: string, value: unknown) => (isSecretName(name) ? MARK : value);

/**
 * Rewrites a curl command using only the parts known to be harmless, so that a secret in an unexpected place is dropped
 * too.
 */
function describeCommand({ words }: Found): { text: string; secrets: string[]; origin?: string } {
  try {
    const request = parseCurl(words);
    const { credential, hasSecret, values, headers, query } = takeSecrets(request);
    const { method, url, rest } = request;
    const body = bodyOf(request);
    const lines = [
      `${method} ${url.origin}${url.pathname}${query.length > 0 ? `?${new URLSearchParams(query)}` : ""}`,
      ...headers.map(([name, value]) => `${name}: ${value}`),
      credential && `(signs in with ${Object.values(slotOf(credential)).join(" ")})`,
      body && `(${body.mediaType}) ${JSON.stringify(body.example, redactSecretField) ?? ""}`,
      rest.join(" "),
    ];
    return { text: lines.filter(Boolean).join("\n"), secrets: values, origin: hasSecret ? url.origin : undefined };
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return { text: `${MARK} (The curl ${error.message.replace(":", "")})`, secrets: [] };
  }
}

const PEM = /-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*(?:-----END [A-Z ]*-----)?/g;
const LOGIN_IN_ADDRESS = /(?<=:\/\/[^\s:/@]{0,200}:)(?!\d+\/)\S{1,500}(?=@)/g;
const AFTER_SCHEME = /(?<=\b(?:Bearer|Basic) )(?=[a-z]{0,40}[\dA-Z_.=-]\w)[\w.~+/=-]{8,}/g;
const PREFIXED = /\b(?:cs_(?:admin|use|agent)_|[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|eyJ)[\w.-]{16,}/g;
const LABELLED =
  /(?<![\w-])([\w-]{2,60})(["']? ?[:=] ?| is | ist )(?=(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n]+)`|([^\s"'`&]+)))/g;
const LONG_WORD = /(?<![\w+=-])[\w+=-]{20,}/g;

/** Finds the values in `password: hunter2` and `the key is "abc-123"`, but not in `the key is wrong`. */
function findLabelledSecrets(text: string): string[] {
  return [...text.matchAll(LABELLED)].flatMap(([, name = "", link = "", double, single, ticked, bare = ""]) => {
    const value = double ?? single ?? ticked ?? bare.replace(/[.,;)]+$/, "");
    const isWord = /^\p{L}?\p{Ll}*$/u.test(value) && bare !== "" && (/is/.test(link) || !/pass|pwd/i.test(name));
    return isSecretName(name) && !isWord && !isPlaceholder(value) && !value.startsWith(MARK) ? [value] : [];
  });
}

/**
 * Replaces every occurrence of each secret. Very short secrets are skipped, because they would also match ordinary
 * words.
 */
function replaceSecrets(secrets: string[], text: string): string {
  const distinct = [...new Set(secrets)].filter(({ length }) => length >= SHORTEST_SECRET);
  if (distinct.length > MAX_SECRETS)
    throw new CountersignError("limit_exceeded", `The text has more than ${MAX_SECRETS} secrets. Paste less.`);
  return distinct.sort((a, b) => b.length - a.length).reduce((rest, secret) => rest.replaceAll(secret, MARK), text);
}

/**
 * Returns the message without its secrets, including any of `storedSecrets`. `origins` lists the origins for which a
 * curl command in it had a credential.
 */
export function scrub(message: string, storedSecrets: string[]): { text: string; removed: boolean; origins: string[] } {
  const found = findCommands(message).map((command) => ({ ...command, ...describeCommand(command) }));
  const pieces = found.map(({ start, text }, index) => message.slice(found[index - 1]?.end ?? 0, start) + text);
  const plain = (pieces.join("") + message.slice(found.at(-1)?.end ?? 0))
    .replace(PEM, MARK)
    .replace(LOGIN_IN_ADDRESS, MARK)
    .replace(AFTER_SCHEME, MARK)
    .replace(PREFIXED, MARK);
  const inCommands = found.flatMap(({ secrets }) => secrets);
  const text = createRedactor(storedSecrets)
    .text(replaceSecrets([...inCommands, ...findLabelledSecrets(plain)], plain))
    .replace(LONG_WORD, (word) => (looksLikeKey(word) && !isIdOrName(word) ? MARK : word));
  const origins = found.flatMap(({ origin }) => origin ?? []);
  return { text, removed: inCommands.length > 0 || text.includes(MARK), origins };
}

/** Whether a long word is a run's or write's id, or a name such as listOAuth2Applications, and so not a key. */
const isIdOrName = (word: string) => /^[a-z]{2,5}_[\da-f]{24}$|^[a-z]+(?:[A-Z]{1,3}[a-z]{2,}\d?|V\d){2,}$/.test(word);
