// Sends OAuth requests through the egress, so the outbound rules apply. No redirect is followed and nothing is retried.
import type { Egress } from "../egress/egress.ts";
import { USER_AGENT } from "../egress/user-agent.ts";
import { CountersignError } from "../errors.ts";
import { isObject, type JsonObject, parseJson } from "../json.ts";
import { type Limits, secondsFromNow } from "../limits.ts";
import { withoutLongNumbers } from "../numbers.ts";

/** The route to an authorization server, and the limits that apply to each request. */
export interface Network {
  egress: Egress;
  limits: Limits;
}

/** `deadline` is in milliseconds since 1970. The default is the usual time for one call. */
type RequestOptions = { method?: string; headers?: Record<string, string>; body?: unknown; deadline?: number };

const MAX_ANSWER_MB = 1;

/** A `fetch` that asks for JSON. It throws the egress's error if no complete answer arrives. */
export async function fetchThroughEgress({ egress, limits }: Network, url: string, request: RequestOptions = {}) {
  const { method = "GET", body, deadline = secondsFromNow(limits.upstreamSeconds) } = request;
  const result = await egress.exchange({
    method,
    url: new URL(url),
    headers: {
      ...request.headers,
      accept: "application/json",
      // This replaces the library's own name.
      ...USER_AGENT,
      // The library adds a charset to this type, which some servers refuse.
      ...(body instanceof URLSearchParams && { "content-type": "application/x-www-form-urlencoded" }),
    },
    body: body?.toString(),
    writes: method !== "GET",
    limitMb: MAX_ANSWER_MB,
    deadline,
  });
  if (result.ended !== "answered") throw result.error;
  const { status, body: bytes } = result.response;
  // A Response cannot have a status above 599, or a body with these three.
  return new Response([204, 205, 304].includes(status) ? null : bytes.toString(), { status: Math.min(status, 599) });
}

/** Returns the body if it is a JSON object. The content type is ignored, because many servers send the wrong one. */
export async function readJson(response: Response, limits: Limits): Promise<JsonObject | undefined> {
  try {
    const value = withoutLongNumbers(parseJson(await response.text(), limits.jsonDepth));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the JSON object of a 200 answer, or throws an error about `what`. The error never quotes the body. */
export async function requireJson(response: Response, limits: Limits, what: string): Promise<JsonObject> {
  const json = response.status === 200 && (await readJson(response, limits));
  if (json) return json;
  const answer = response.status === 200 ? "something other than a JSON object" : response.status;
  throw new CountersignError("upstream_failed", `${what} could not be read: the server answered ${answer}.`);
}

/** Fetches a public JSON document, such as a key set. `what` names the document in an error. */
export const fetchDocument = async (network: Network, what: string, url: string) =>
  requireJson(await fetchThroughEgress(network, url), network.limits, `${what} at ${url}`);
