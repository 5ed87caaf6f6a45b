import { invalidField } from "../../../platform/errors.ts";
import { HEADER_NAME } from "../call.ts";

export interface CurlRequest {
  method: string;
  url: URL;
  headers: [name: string, value: string][];
  /** The login from -u, as `name:password`. */
  user: string | undefined;
  data: string | undefined;
  form: [name: string, value: string][];
  /** Words that are not part of the request, such as a sentence after the command. */
  rest: string[];
}

const SHORT: Record<string, string> = {
  ...{ X: "request", H: "header", d: "data", F: "form", u: "user", b: "cookie", T: "upload-file" },
  ...{ G: "get", I: "head" },
};
const SHORT_WITH_VALUE = /[XHdFubTAcCDeEKmoPQrtUwxyYz]/;
const LONG_WITH_VALUE =
  /^(url|url-query|request|header|data(-\w+)?|json|form(-string)?|user|cookie(-jar)?|upload-file|oauth2-bearer|aws-sigv4|user-agent|referer|output(-dir)?|write-out|dump-header|config|range|proxy(-user|-header|-cacert)?|noproxy|ca(cert|path)|(cert|key)(-type)?|pass|ciphers|pinnedpubkey|resolve|connect-(to|timeout)|max-(time|redirs|filesize)|retry(-delay|-max-time)?|limit-rate|interface|unix-socket|trace(-ascii)?|stderr|proto(-redir)?|tls-max|netrc-file|variable)$/;

/** Creates an `invalid_input` error about the pasted command. */
export const refuse = (message: string) => invalidField("command", message);

function parseOptions(words: string[]) {
  const options: [name: string, value: string][] = [];
  const positional: string[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (word.startsWith("--")) {
      const [name = "", ...given] = word.slice(2).split("=");
      options.push([name, given.length === 0 && LONG_WITH_VALUE.test(name) ? (words[++at] ?? "") : given.join("=")]);
    } else if (/^-./.test(word)) {
      const valued = word.search(SHORT_WITH_VALUE);
      for (const letter of word.slice(1, valued < 0 ? undefined : valued)) options.push([SHORT[letter] ?? "", ""]);
      if (valued > 0) options.push([SHORT[word.charAt(valued)] ?? "", word.slice(valued + 1) || (words[++at] ?? "")]);
    } else positional.push(word);
  }
  return { options, plain: positional };
}

function splitOnce(text: string, at: string): [string, string] {
  const [name = "", ...value] = text.split(at);
  return [name.trim(), value.join(at).trim()];
}

const urlEncodePair = (pair: string) => String(new URLSearchParams([splitOnce(pair, "=")]));

function parseHeader(line: string): [string, string] {
  const [name, value] = splitOnce(line.replace(/^([\w-]+);$/, "$1:"), ":");
  // An unquoted header is split into several words, one of which may be the secret.
  if (!HEADER_NAME.test(name) || !/[:;]/.test(line)) throw refuse('has a header that is not "Name: value" in quotes');
  return [name, value];
}

/** Parses the words after `curl`. Throws `invalid_input` for a command that cannot become an operation. */
export function parseCurl(words: string[] | undefined): CurlRequest {
  if (!words) throw refuse("has a quote that is never closed. Paste the whole command");
  const { options, plain: positional } = parseOptions(words);
  const all = (name: string) => options.flatMap(([option, value]) => (option === name ? [value] : []));
  const has = (name: string) => all(name).length > 0;
  if (has("aws-sigv4")) throw refuse("signs its request for AWS, which a connection cannot do");

  const address =
    all("url")[0] ??
    positional.find((word) => /^\w+:\/\//.test(word)) ??
    positional.find((word) => /^[\w-]+[.:]\w|^localhost/.test(word));
  const url = address && URL.parse(address.includes("://") ? address : `http://${address}`);
  if (!url || !/^https?:$/.test(url.protocol) || /[${}]/.test(url.host))
    throw refuse("needs an address that starts with https:// or http://, with no variable in its host");

  const pieces = options.flatMap(([name, value]) =>
    /^(data|json)/.test(name) ? [name === "data-urlencode" ? urlEncodePair(value) : value] : [],
  );
  const inQuery = [...all("url-query").map(urlEncodePair), ...(has("get") ? pieces.splice(0) : [])];
  url.search = [url.search.slice(1), ...inQuery].filter(Boolean).join("&");
  const data = has("upload-file") ? "@" : pieces.length > 0 ? pieces.join(has("json") ? "" : "&") : undefined;
  const form = [...all("form"), ...all("form-string")].map((pair) => splitOnce(pair, "="));
  const impliedMethod = has("upload-file") ? "PUT" : data !== undefined || form.length > 0 ? "POST" : "GET";

  const headers = [
    ...all("header"),
    ...all("oauth2-bearer").map((token) => `Authorization: Bearer ${token}`),
    ...all("cookie").flatMap((cookie) => (cookie.includes("=") ? [`Cookie: ${cookie}`] : [])),
    ...all("json").map(() => "Content-Type: application/json"),
  ].map(parseHeader);
  const rest = positional.filter((word) => word !== address);
  if (rest.length > 0 && all("header").some((line) => /:(\s*bearer|\s*basic)?$/i.test(line)))
    throw refuse('has a header that is not "Name: value" in quotes');
  const method = all("request").at(-1)?.toUpperCase() ?? (has("head") ? "HEAD" : impliedMethod);
  return { method, url, headers, user: all("user").at(-1), data, form, rest };
}
