// Which parts of a credential are secret, and so are removed from whatever a system answers. Taking an identifier for a
// secret damages data: with the client id 1200, an invoice's total of 1200 would be removed too.
import { isDistinctive } from "../platform/redaction.ts";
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
/** Which tenant a key is used in is never a secret, and a system often puts it in its records. */
const NAMES_A_TENANT = /(tenant|org|organi[sz]ation|company|realm|workspace|project)[_-]?id$/i;

interface Named {
  name: string;
  value: string;
}

/** In "Token abc123", "key:secret" or "session=abc123; lang=en", a system may echo one part without the rest. */
function partsOf({ name, value }: Named): Named[] {
  const pieces = value.replace(/^[a-z][\w-]*\s+(?=\S)/i, "").split(/[\s;,]+/);
  const parts = pieces.flatMap((piece) => {
    const [, label = name, text = piece] = /^([\w.-]+)="?([^="][^"]*)"?$/.exec(piece) ?? [];
    return text.split(":").map((part) => ({ name: label, value: part }));
  });
  // A short word out of several may be anything. A lone part is the secret itself.
  return parts.filter((part) => part.value !== value && (parts.length === 1 || part.value.length >= SHORT));
}

/** A short value beside a long secret is an identifier, unless its name says that it is a key or a password. */
function secretsAmong(given: Named[]): string[] {
  const split = given.map((whole) => ({ whole, parts: partsOf(whole) }));
  // "Token abc123" is long only by its label, so a value that has parts is measured by those.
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
      return secretsAmong([{ name: "authorization", value: credential.token }]);
    case "header":
    case "query":
      return secretsAmong([credential]);
    case "headers":
      return secretsAmong(credential.headers);
    case "oauth2_client_credentials":
    case "oauth2_authorization_code":
    case "oauth2_discovered": {
      const { clientId = "", clientSecret } = credential;
      return clientSecret ? [clientSecret, basicToken(clientId, clientSecret)] : [];
    }
  }
}

const databaseLogin = (address: string, credential: Credential | null) =>
  credential?.type === "basic" && !address.startsWith("http") ? credential : undefined;

/** An API may take its key as the user name. A database's role is no secret. */
export function secretsKeptFor(address: string, credential: Credential | null): string[] {
  const login = databaseLogin(address, credential);
  return login ? [login.password] : secretsOf(credential);
}

/**
 * The secrets to look for in what comes from this address. A database never echoes its password, so one that could
 * also be a word or a name, such as "postgres", is not looked for: removing it would damage names and give it away.
 */
export function secretsEchoedBy(address: string, credential: Credential | null): string[] {
  const login = databaseLogin(address, credential);
  return secretsKeptFor(address, credential).filter(
    (secret) => !login || (isDistinctive(secret) && !`${login.username} ${address}`.includes(secret)),
  );
}
