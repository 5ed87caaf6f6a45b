// Requests to a running server, with the token in the environment.
import { CountersignError, messageOf } from "../platform/errors.ts";
import { asArray, asObject, type JsonObject } from "../platform/json.ts";
import { parseExact, requestJson } from "../platform/numbers.ts";
import { tokenFromEnvironment } from "./options.ts";

export const refuse = (message: string) => new CountersignError("invalid_input", message);

/** Makes one API request. A refusal is returned, not thrown. Throws if the answer does not come from Countersign. */
export async function send(url: URL, method: string, path: string, body?: object) {
  const headers = { authorization: `Bearer ${tokenFromEnvironment()}`, "content-type": "application/json" };
  const init = { method, headers, body: body && requestJson(body), redirect: "error" } as const;
  // biome-ignore lint/style/noRestrictedGlobals: this goes to Countersign itself, and not to an outside system
  const response = await fetch(new URL(`/api/v1${path}`, url), init).catch((error) => {
    throw refuse(
      `Could not reach ${url.origin} (${messageOf(error.cause ?? error)}). Check --url, and that the server is running.`,
    );
  });
  const answer = asObject(
    await response
      .text()
      .then(parseExact)
      .catch(() => null),
  );
  if (response.ok || answer.code) return { ok: response.ok, answer };
  throw refuse(`${url.origin} answered ${response.status}. Check --url.`);
}

/** Returns a request's answer, or prints its refusal and throws. */
export function accepted({ ok, answer }: { ok: boolean; answer: JsonObject }): JsonObject {
  if (ok) return answer;
  console.log(JSON.stringify(answer, null, 2));
  throw refuse(String(answer.message));
}

/** Returns the token's organization, and throws if there are several to choose from. */
export async function findOnlyOrganization(url: URL): Promise<string> {
  const own = asArray(accepted(await send(url, "GET", "/orgs?limit=1000")).items).map(asObject);
  const names = (own.length > 1 ? own.filter(({ role }) => role) : own).map(({ name }) => String(name));
  if (names.length === 1 && names[0]) return names[0];
  throw refuse(`Choose an organization with --org: ${names.join(", ")}.`);
}
