// A pasted URL gives up its password here, and no error repeats any value from it.
import { invalidInput } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import type { ReadAddress } from "../connector.ts";
import { credentialSchema } from "../credential.ts";

/** People paste passwords unescaped, so the login runs to the first @ that is followed by a well-formed rest. */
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

/** What providers add to their URLs, and which changes neither the data that is reached nor whom we trust. */
const IGNORED =
  /^(application_name|connect_timeout|channel_binding|sslnegotiation|pgbouncer|connection_limit)=|^schema=public$/;

const refuse = (message: string) => invalidInput([{ path: "address", message }]);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A % that starts no escape shows that the text was never escaped.
    return text;
  }
}

function settingsOf(query: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const pair of query.split("&").filter((part) => part && !IGNORED.test(part))) {
    const [, name, value = ""] = /^(user|password|dbname|sslmode)=(.*)$/.exec(pair) ?? [];
    if (name) settings.set(name, decoded(value));
    else if (pair === "ssl=true") settings.set("sslmode", settings.get("sslmode") ?? "require");
    else if (pair === "sslrootcert=system") settings.set("sslmode", settings.get("sslmode") ?? "verify-full");
    else if (/^ssl(rootcert|cert|key)=/.test(pair))
      throw refuse("names a certificate file, and no file is read. Paste its contents into the TLS settings");
    else throw refuse("may have only user, password, dbname and sslmode after the ?. Remove the other settings");
  }
  return settings;
}

export function readAddress(text: string): ReadAddress {
  const [, user = "", password = "", host, port = "5432", path = "", query = ""] = URL_PARTS.exec(text) ?? [];
  if (!host || !URL.canParse(`postgres://${host}:${port}`) || Number(port) === 0)
    throw refuse("must be a URL with one host, such as postgres://db.example.com:5432/finance");
  const settings = settingsOf(query);
  const mode = settings.get("sslmode");
  if (mode !== undefined && !MODES.has(mode))
    throw refuse("needs an sslmode of disable, prefer, require, verify-ca or verify-full");
  const database = settings.get("dbname") ?? decoded(path);
  if (/[\p{Cc}\p{Cs}]/u.test(database) || /^\.\.?$/.test(database)) throw refuse("has no valid database name");

  const login = {
    username: settings.get("user") ?? decoded(user),
    password: settings.get("password") ?? decoded(password),
  };
  return {
    address: `postgres://${host.toLowerCase()}:${Number(port)}${database && `/${encodeURIComponent(database)}`}`,
    credential:
      login.username || login.password ? parseInput(credentialSchema, { type: "basic", ...login }) : undefined,
    tlsMode: MODES.get(mode ?? ""),
  };
}
