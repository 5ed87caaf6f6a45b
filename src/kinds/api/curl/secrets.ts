// Separates a request's secrets from its other values, judging by their names and their appearance.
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

/** Whether the value has a long run of mixed letters and digits, which no ordinary word has. */
export const looksLikeKey = (value: string): boolean =>
  (value.match(/[A-Za-z\d]{16,}/g) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));

/** Whether the value is a placeholder that documentation writes instead of a real secret, such as `<token>`. */
export const isPlaceholder = (value: string): boolean =>
  /^(\w+ )?(\$(env:)?[A-Za-z_]+|%\w+%|<.*>|\{.*\}|\[.*\]|(your|my)[-_ ][a-z_ -]*|[x*.…]*)$/i.test(value) ||
  /^(\w+ )?[A-Z_]*(TOKEN|KEY|SECRET|PASSWORD)$/.test(value);

/** Headers that a browser or curl adds by itself, or that differ in every request. */
const NOISE =
  /^(accept(-.*)?|user-agent|referer|origin|sec-.*|cache-control|pragma|priority|dnt|upgrade-insecure-requests|if-(none-match|modified-since)|x-(request|correlation)-id|x-requested-with|trace(parent|state)|sentry-trace|baggage|postman-token|content-(type|length)|host|connection|te|expect)$/i;

function basicCredential(login: string): PlainCredential {
  const [username = "", ...password] = login.split(":");
  return { type: "basic", username, password: password.join(":") };
}

function credentialFromHeaders(headers: CurlRequest["headers"]): PlainCredential | undefined {
  const [name, value] = headers[0] ?? [];
  if (name === undefined || value === undefined) return undefined;
  if (headers.length > 1) return { type: "headers", headers: headers.map(([name, value]) => ({ name, value })) };
  const [, scheme = "", rest = ""] = (/^authorization$/i.test(name) && /^(bearer|basic)\s*(.*)$/i.exec(value)) || [];
  if (/bearer/i.test(scheme)) return { type: "bearer", token: rest };
  const login = isPlaceholder(rest) ? ":" : Buffer.from(rest, "base64").toString();
  return scheme && login.includes(":") ? basicCredential(login) : { type: "header", name, value };
}

function secrets(credential: PlainCredential): string[] {
  if (credential.type === "headers") return credential.headers.map(({ value }) => value);
  if (credential.type === "basic") return [credential.password || credential.username];
  return [credential.type === "bearer" ? credential.token : credential.value];
}

/** Splits a request into its credential, its secret values, and the headers and query that remain. */
export function takeSecrets({ url, user, headers: given }: CurlRequest) {
  const relevant = given.filter(([name]) => !NOISE.test(name));
  const secret = relevant.filter(([name, value]) => isSecretName(name) || looksLikeKey(value));
  const query = [...url.searchParams];
  const login = user ?? (url.username ? percentDecode(`${url.username}:${url.password}`) : undefined);
  // A browser sends its cookies along with the credential that the API really requires.
  const notCookies = secret.filter(([name]) => !/^cookie$/i.test(name));
  const found: PlainCredential[] = [
    ...(login === undefined ? [] : [basicCredential(login)]),
    ...[credentialFromHeaders(notCookies.some(([name]) => !/[cx]srf/i.test(name)) ? notCookies : secret) ?? []].flat(),
    ...query.flatMap(([name, value]) => (isSecretName(name) ? [{ type: "query" as const, name, value }] : [])),
  ];
  const [credential, ...others] = found;
  return {
    credential,
    hasSecret: credential !== undefined && !secrets(credential).some(isPlaceholder),
    /** The names of secrets that do not fit into the connection's single credential. */
    leftOut: others.map((other) => ("name" in other ? other.name : "a header")),
    values: [...found.flatMap(secrets), ...secret.map(([, value]) => value)].filter((value) => !isPlaceholder(value)),
    headers: relevant.filter((header) => !secret.includes(header)),
    query: query.filter(([name]) => !isSecretName(name)),
  };
}
