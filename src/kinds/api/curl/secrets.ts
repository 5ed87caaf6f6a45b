// Tells a request's secrets from the rest of it, by their names and by their looks.
import { unescape as percentDecode } from "node:querystring";
import type { PlainCredential } from "../../credential.ts";
import type { CurlRequest } from "./request.ts";

const SECRET_WORD =
  /^(\w*(apikey|token|secret|password)|key|passwd|pwd|pass|passphrase|auth|authorization|authentication|signature|sig|session|sessionid|sid|jwt|credentials?|cookie|appid|appkey|accesskey|pat)$/;
const HARMLESS_WORD =
  /^(page|next|cursor|continuation|sync|idempotency|sort|partition|project|issue|type|max)$|^(next)?pagetoken$/;

export function isSecretName(name: string): boolean {
  const words =
    name
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  return words.some((word) => SECRET_WORD.test(word)) && !words.some((word) => HARMLESS_WORD.test(word));
}

/** Long, and of letters and digits together, as no word is. */
export const looksLikeKey = (value: string): boolean =>
  (value.match(/[A-Za-z\d]{16,}/g) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));

/** What documentation writes where the secret goes. */
export const isPlaceholder = (value: string): boolean =>
  /^(\w+ )?(\$(env:)?[A-Za-z_]+|%\w+%|<.*>|\{.*\}|\[.*\]|(your|my)[-_ ][a-z_ -]*|[x*.…]*)$/i.test(value) ||
  /^(\w+ )?[A-Z_]*(TOKEN|KEY|SECRET|PASSWORD)$/.test(value);

/** What a browser or curl adds by itself, and what is new in each request. */
const NOISE =
  /^(accept(-.*)?|user-agent|referer|origin|sec-.*|cache-control|pragma|priority|dnt|upgrade-insecure-requests|if-(none-match|modified-since)|x-(request|correlation)-id|x-requested-with|trace(parent|state)|sentry-trace|baggage|postman-token|content-(type|length)|host|connection|te|expect)$/i;

function basic(login: string): PlainCredential {
  const [username = "", ...password] = login.split(":");
  return { type: "basic", username, password: password.join(":") };
}

function fromHeaders(headers: CurlRequest["headers"]): PlainCredential | undefined {
  const [name, value] = headers[0] ?? [];
  if (name === undefined || value === undefined) return undefined;
  if (headers.length > 1) return { type: "headers", headers: headers.map(([name, value]) => ({ name, value })) };
  const [, scheme = "", rest = ""] = (/^authorization$/i.test(name) && /^(bearer|basic)\s*(.*)$/i.exec(value)) || [];
  if (/bearer/i.test(scheme)) return { type: "bearer", token: rest };
  const login = isPlaceholder(rest) ? ":" : Buffer.from(rest, "base64").toString();
  return scheme && login.includes(":") ? basic(login) : { type: "header", name, value };
}

function valuesOf(credential: PlainCredential): string[] {
  if (credential.type === "headers") return credential.headers.map(({ value }) => value);
  if (credential.type === "basic") return [credential.password || credential.username];
  return [credential.type === "bearer" ? credential.token : credential.value];
}

export function takeSecrets({ url, user, headers: given }: CurlRequest) {
  const own = given.filter(([name]) => !NOISE.test(name));
  const secret = own.filter(([name, value]) => isSecretName(name) || looksLikeKey(value));
  const query = [...url.searchParams];
  const login = user ?? (url.username ? percentDecode(`${url.username}:${url.password}`) : undefined);
  // A browser sends its cookies beside whatever the API really asks for.
  const notCookies = secret.filter(([name]) => !/^cookie$/i.test(name));
  const found: PlainCredential[] = [
    ...(login === undefined ? [] : [basic(login)]),
    ...[fromHeaders(notCookies.some(([name]) => !/[cx]srf/i.test(name)) ? notCookies : secret) ?? []].flat(),
    ...query.flatMap(([name, value]) => (isSecretName(name) ? [{ type: "query" as const, name, value }] : [])),
  ];
  const [credential, ...others] = found;
  return {
    credential,
    hasSecret: credential !== undefined && !valuesOf(credential).some(isPlaceholder),
    /** Secrets that do not fit into the one credential. */
    leftOut: others.map((other) => ("name" in other ? other.name : "a header")),
    values: [...found.flatMap(valuesOf), ...secret.map(([, value]) => value)].filter((value) => !isPlaceholder(value)),
    headers: own.filter((header) => !secret.includes(header)),
    query: query.filter(([name]) => !isSecretName(name)),
  };
}
