// Every request that signing in makes to another server. The outbound rules apply, and no redirect is followed.
import type { Outbound } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { isObject, type JsonObject, parseJson } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import { withoutLongNumbers } from "../platform/numbers.ts";

const MAX_ANSWER_MB = 1;

function objectIn(text: string, maxDepth: number): JsonObject | undefined {
  try {
    const value = withoutLongNumbers(parseJson(text, maxDepth));
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A GET, or with `form` a POST. Of a refusal only the status and an OAuth error's word are passed on. */
export async function fetchJson(
  { outbound, limits }: { outbound: Outbound; limits: Limits },
  what: string,
  url: string,
  { authorization, form }: { authorization?: string; form?: Record<string, string> } = {},
): Promise<JsonObject> {
  const response = await outbound.via({ tls: null, proxy: null }).fetch(url, {
    method: form ? "POST" : "GET",
    headers: {
      accept: "application/json",
      ...(authorization && { authorization }),
      ...(form && { "content-type": "application/x-www-form-urlencoded" }),
    },
    body: form && new URLSearchParams(form).toString(),
    writes: form !== undefined,
    signal: AbortSignal.timeout(Math.ceil(limits.upstreamSeconds * 1000)),
    limitMb: MAX_ANSWER_MB,
  });
  const body = objectIn(await response.text(), limits.jsonDepth);
  if (response.status === 200 && body) return body;
  const word = form && /^(invalid|unauthorized|unsupported)_[a-z_]{1,20}$/.exec(String(body?.error))?.[0];
  const said = response.status === 200 ? "something other than a JSON object" : `${response.status} ${word ?? ""}`;
  throw new CountersignError("upstream_failed", `${what} could not be read: ${url} answered ${said.trim()}.`);
}
