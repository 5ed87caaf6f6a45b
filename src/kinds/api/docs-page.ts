// Finds the description that a documentation page (Swagger UI, Redoc or similar) displays. The page's scripts are read
// as text and never run.
import { asArray, asObject } from "../../platform/json.ts";
import type { SourceFile } from "./description/files.ts";

type Fetch = (url: string, referrer: string) => Promise<SourceFile>;

const ATTRIBUTES = ["spec-url", "specurl", "apidescriptionurl", "data-url"];
const INITIALIZER = /(init|initializer|config|index)\.js(\?|$)/i;
const MAX_SCRIPTS = 3;

/** Swagger UI's default configuration points to this sample, and servers often override it without removing it. */
const isSample = (url: string) => url.includes("//petstore.swagger.io/");

const quotedAfter = (lead: RegExp, script: string): string[] =>
  [...script.matchAll(new RegExp(`${lead.source}\\s*["'\`]([^"'\`\\s]+)["'\`]`, "gi"))].map(([, text = ""]) =>
    text.replaceAll("\\/", "/"),
  );

/** Returns a description that a script embeds as JSON, as Redoc's static pages and swagger-ui-express do. */
function embeddedDescription(script: string): string | undefined {
  const lead = /(?:\bswaggerDoc|\bspec|"spec":\{"data)["']?\s*[:=]\s*(?=\{\s*"(?!data"))/.exec(script);
  const rest = lead ? script.slice(lead.index + lead[0].length) : "";
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}]/g)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return rest.slice(0, index + 1);
  }
  return undefined;
}

async function readPage(html: string) {
  const { Parser } = await import("htmlparser2");
  const page: { links: string[]; sources: string[]; script: string } = { links: [], sources: [], script: "" };
  let inScript = false;
  new Parser({
    onopentag(name, attributes) {
      inScript = name === "script";
      if (inScript && attributes.src) page.sources.push(attributes.src);
      const shows = /^(redoc|rapi-doc|elements-api)/.test(name) || attributes.id === "api-reference";
      if (shows) page.links.push(...ATTRIBUTES.flatMap((attribute) => attributes[attribute] ?? []));
    },
    ontext(text) {
      if (inScript) page.script += text;
    },
    onclosetag() {
      inScript = false;
    },
  }).end(html);
  return page;
}

/** Returns the description that a page displays, or undefined if the page refers to none. */
export async function descriptionBehind(page: SourceFile, fetchFile: Fetch): Promise<SourceFile | undefined> {
  const resolve = (link: string) => URL.parse(link, page.location)?.href ?? link;
  const { links, sources, script: inline } = await readPage(page.text);
  const scripts = [{ text: inline, location: page.location }];
  const sameOrigin = sources.map(resolve).filter((url) => URL.parse(url)?.origin === new URL(page.location).origin);
  for (const url of sameOrigin.filter((source) => INITIALIZER.test(source)).slice(0, MAX_SCRIPTS))
    scripts.push(await fetchFile(url, page.location).catch(() => ({ text: "", location: url })));

  if (links[0]) return fetchFile(resolve(links[0]), page.location);
  for (const { text, location } of scripts) {
    if (!/swagger|redoc|scalar|openapi/i.test(text)) continue;
    const embedded = embeddedDescription(text);
    if (embedded && /"(openapi|swagger)"\s*:/.test(embedded)) return { text: embedded, location };
    const [configUrl] = quotedAfter(/\bconfigUrl["']?\s*[:=]/, text);
    const config = configUrl && (await fetchFile(resolve(configUrl), location));
    const [link] = [
      ...(config ? linksInConfig(config.text) : []),
      ...quotedAfter(/(?:\b(?:spec)?url["']?\s*[:=]|Redoc\.init\()/, text),
    ].filter((found) => !isSample(found));
    if (link) return fetchFile(resolve(link), config ? config.location : location);
  }
  return undefined;
}

function linksInConfig(text: string): string[] {
  try {
    const { url, urls } = asObject(JSON.parse(text));
    return [...asArray(urls).map((entry) => asObject(entry).url), url]
      .filter((link) => typeof link === "string")
      .filter(Boolean);
  } catch {
    return [];
  }
}
