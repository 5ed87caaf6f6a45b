// Extracts paging information from response headers, which an agent would otherwise never see.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import type { HttpRequest } from "../requests.ts";
import type { Success, Target } from "../target.ts";

const PAGING_HEADER = /(^|-)(next|pages?|pagination|cursor|continuation|total|offset|has-?more)|^content-range$/;

function nextLink(header: string | string[]): string | undefined {
  const links = [...String(header).matchAll(/<([^<>]*)>([^<]*)/g)];
  return links.find(([, , parameters = ""]) => /;\s*rel\s*=\s*("[^"]*\b|)next\b(?!-)/i.test(parameters))?.[1];
}

/** Returns the paging headers, and the request for the next page if the Link header names one on the same origin. */
export function readPaging(
  request: HttpRequest,
  response: OutboundResponse,
  { credential, redact }: Target,
): Success["paging"] {
  const headers = Object.keys(response.headers)
    .filter((name) => PAGING_HEADER.test(name))
    .map((name) => [name, redact.text(String(response.headers[name]))]);
  const link = request.method === "GET" && response.headers.link ? nextLink(response.headers.link) : undefined;
  const url = link === undefined ? null : URL.parse(link, request.url);
  if (url && credential?.type === "query") url.searchParams.delete(credential.name);
  const follows = url !== null && url.origin === new URL(request.url).origin;
  if (headers.length === 0 && !follows) return undefined;
  return {
    headers: Object.fromEntries(headers),
    next: url && follows ? { ...request, url: redact.text(url.href) } : undefined,
  };
}
