import { invalidField } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import type { ReadAddress } from "../connector.ts";
import { credentialSchema } from "../credential.ts";

/** People paste passwords unescaped, so the login extends to the first @ that is followed by a valid host and path. */
const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:([^:]*?)(?::(.*?))?@)??([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(?:\/([^?@]*))?(?:\?(\w+=.*))?$/i;

const MODES = new Map<string, ReadAddress["tlsMode"]>([
  ["disable", "disable"],
  ["allow", "prefer"],
  ["prefer", "prefer"],
  ["require", "require"],
  ["no-verify", "require"],
  ["verify-ca", "verify-ca"],
  ["verify-full", "verify-full"],
]);

/** Query parameters that hosting providers add. They affect neither the data reached nor which servers are trusted. */
const IGNORED_SETTINGS =
  /^(application_name|connect_timeout|channel_binding|sslnegotiation|pgbouncer|connection_limit)=|^schema=public$/;

const invalid = (message: string) => invalidField("address", message);

function decodeLeniently(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A % that starts no escape sequence shows that the text was never escaped.
    return text;
  }
}

function parseQuerySettings(query: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const pair of query.split("&").filter((part) => part && !IGNORED_SETTINGS.test(part))) {
    const [, name, value = ""] = /^(user|password|dbname|sslmode)=(.*)$/.exec(pair) ?? [];
    if (name) settings.set(name, decodeLeniently(value));
    else if (pair === "ssl=true") settings.set("sslmode", settings.get("sslmode") ?? "require");
    else if (pair === "sslrootcert=system") settings.set("sslmode", settings.get("sslmode") ?? "verify-full");
    else if (/^ssl(rootcert|cert|key)=/.test(pair))
      throw invalid("names a certificate file, and no file is read. Paste its contents into the TLS settings");
    else throw invalid("may have only user, password, dbname and sslmode after the ?. Remove the other settings");
  }
  return settings;
}

/** Splits a PostgreSQL URL into a normalized address, a credential and a TLS mode. Throws `invalid_input`. */
export function readAddress(text: string): ReadAddress {
  const [, user = "", password = "", host, port = "5432", path = "", query = ""] = URL_PARTS.exec(text) ?? [];
  if (!host || !URL.canParse(`postgres://${host}:${port}`) || Number(port) === 0)
    throw invalid("must be a URL with one host, such as postgres://db.example.com:5432/finance");
  const settings = parseQuerySettings(query);
  const mode = settings.get("sslmode");
  if (mode !== undefined && !MODES.has(mode))
    throw invalid("needs an sslmode of disable, prefer, require, verify-ca or verify-full");
  const database = settings.get("dbname") ?? decodeLeniently(path);
  if (/[\p{Cc}\p{Cs}]/u.test(database) || /^\.\.?$/.test(database)) throw invalid("has no valid database name");

  const login = {
    username: settings.get("user") ?? decodeLeniently(user),
    password: settings.get("password") ?? decodeLeniently(password),
  };
  return {
    address: `postgres://${host.toLowerCase()}:${Number(port)}${database && `/${encodeURIComponent(database)}`}`,
    credential:
      login.username || login.password ? parseInput(credentialSchema, { type: "basic", ...login }) : undefined,
    tlsMode: MODES.get(mode ?? ""),
  };
}
