// Decides which parts of a credential are secret, and so are removed from whatever a system answers. Mistaking an
// identifier for a secret damages data: with the client id 1200, an invoice's total of 1200 would be removed too.

import { isDistinctive } from "../platform/redaction.ts";
import type { Connector } from "./connector.ts";
import { basicToken, type Credential } from "./credential.ts";

/** Some systems take their key as the user name, with an empty password or a filler such as "X" or "api_token". */
const FILLER_PASSWORD = /^(.{0,3}|api_token|x-oauth-basic)$/;
const KEY_LIKE = /^(?=.*\d)[^@\s]{20,}$/;

const SHORT = 8;
const LONG = 16;
const NAMES_A_SECRET =
  /(secret([_-]?key)?|pass(word|phrase|code)?|pwd|(^|[^a-z])pin|api[_-]?key|token|authorization)$/i;
const NAMES_AN_IDENTIFIER =
  /(?<!session[_-]?)id$|(user(name)?|login|e?mail|client|tenant|account|org|organi[sz]ation|company|customer|number|name|version|region|env(ironment)?|stage|mode|realm|workspace|project|locale|language|currency|accept|type|agent)$/i;
/** A tenant's id is never a secret, and a system often includes it in its records. */
const NAMES_A_TENANT = /(tenant|org|organi[sz]ation|company|realm|workspace|project)[_-]?id$/i;

interface Named {
  name: string;
  value: string;
}

/**
 * Splits a value such as "Token abc123", "key:secret" or "session=abc123; lang=en", because a system may echo one part
 * without the rest.
 */
function splitValue({ name, value }: Named): Named[] {
  const pieces = value.replace(/^[a-z][\w-]*\s+(?=\S)/i, "").split(/[\s;,]+/);
  const parts = pieces.flatMap((piece) => {
    const [, label = name, text = piece] = /^([\w.-]+)="?([^="][^"]*)"?$/.exec(piece) ?? [];
    return text.split(":").map((part) => ({ name: label, value: part }));
  });
  // A short part among several could be any word, so it is dropped. A single part is the secret itself.
  return parts.filter((part) => part.value !== value && (parts.length === 1 || part.value.length >= SHORT));
}

/**
 * Returns the values and their parts that are secret. A short value beside a long secret counts as an identifier,
 * unless its name says that it is a key or a password.
 */
function withoutIdentifiers(given: Named[]): string[] {
  const split = given.map((whole) => ({ whole, parts: splitValue(whole) }));
  // "Token abc123" is long only because of its label, so a value that has parts is measured by its parts.
  const hasLongSecret = split
    .flatMap(({ whole, parts }) => (parts.length > 0 ? parts : [whole]))
    .some(({ name, value }) => value.length >= SHORT && !NAMES_AN_IDENTIFIER.test(name));
  const isIdentifier = ({ name, value }: Named) =>
    hasLongSecret &&
    !NAMES_A_SECRET.test(name) &&
    (NAMES_A_TENANT.test(name) || value.length < (NAMES_AN_IDENTIFIER.test(name) ? LONG : SHORT));
  return split
    .flatMap(({ whole, parts }) => [whole, ...parts])
    .filter((each) => !isIdentifier(each))
    .map(({ value }) => value);
}

/** Returns the secret values of a credential, in each form in which it is sent over HTTP. */
export function secretsOf(credential: Credential | null): string[] {
  switch (credential?.type) {
    case undefined:
      return [];
    case "basic": {
      const { username, password } = credential;
      const token = basicToken(username, password);
      if (FILLER_PASSWORD.test(password) && username.length >= SHORT) return [token, username];
      if (password === "") return [token, username];
      return KEY_LIKE.test(username) ? [token, username, password] : [token, password];
    }
    case "bearer":
      return withoutIdentifiers([{ name: "authorization", value: credential.token }]);
    case "header":
    case "query":
      return withoutIdentifiers([credential]);
    case "headers":
      return withoutIdentifiers(credential.headers);
    case "oauth2_client_credentials":
    case "oauth2_authorization_code":
    case "oauth2_discovered": {
      const { clientId = "", clientSecret } = credential;
      return clientSecret ? [clientSecret, basicToken(clientId, clientSecret)] : [];
    }
  }
}

/**
 * Returns `all` the secrets of a login, and the `echoed` ones to look for in the system's answers. A database never echoes
 * its password, so a password that could also be a word or a name, such as "postgres", is not looked for: removing it
 * would damage names and reveal the password.
 */
export function findSecrets({ signsInAsRole }: Connector, address: string, credential: Credential | null) {
  const role = signsInAsRole && credential?.type === "basic" ? credential : undefined;
  const all = role ? [role.password] : secretsOf(credential);
  const names = `${role?.username} ${address}`;
  return { all, echoed: all.filter((secret) => !role || (isDistinctive(secret) && !names.includes(secret))) };
}
