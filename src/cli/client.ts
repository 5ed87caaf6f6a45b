// The commands that are clients of a running server. Each prints the answer as JSON, and fails if the call or run did.
import { CountersignError, messageOf } from "../platform/errors.ts";
import { asArray, asObject, type JsonObject, parseJson } from "../platform/json.ts";
import { defaultLimits } from "../platform/limits.ts";
import { parseExact, requestJson } from "../platform/numbers.ts";
import { type ClientOptions, tokenFromEnvironment } from "./options.ts";
import { readText } from "./read-text.ts";

const refuse = (message: string) => new CountersignError("invalid_input", message);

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

async function request(url: URL, path: string, body?: JsonObject): Promise<JsonObject> {
  const { ok, answer } = await send(url, body ? "POST" : "GET", path, body);
  if (ok) return answer;
  console.log(JSON.stringify(answer, null, 2));
  throw refuse(String(answer.message));
}

/** Returns the token's organization, and throws if there are several to choose from. */
export async function findOnlyOrganization(url: URL): Promise<string> {
  const own = asArray((await request(url, "/orgs?limit=1000")).items).map(asObject);
  const names = (own.length > 1 ? own.filter(({ role }) => role) : own).map(({ name }) => String(name));
  if (names.length === 1 && names[0]) return names[0];
  throw refuse(`Choose an organization with --org: ${names.join(", ")}.`);
}

async function post({ url, org }: ClientOptions, path: string, body: JsonObject): Promise<void> {
  const answer = await request(
    url,
    `/orgs/${encodeURIComponent(org ?? (await findOnlyOrganization(url)))}${path}`,
    body,
  );
  console.log(JSON.stringify(answer, null, 2));
  if (path !== "/runs" || answer.status !== "failed") return;
  console.error(asObject(answer.error).message);
  process.exitCode = 1;
}

async function readInput(given = "{}"): Promise<unknown> {
  const json = /^(-$|@)/.test(given) ? await readText(given.replace(/^@/, "")) : given;
  try {
    return parseJson(json, defaultLimits.jsonDepth);
  } catch (error) {
    throw refuse(`The input is not JSON (${messageOf(error)}).`);
  }
}

export const call = async (operation: string, input: string | undefined, options: ClientOptions & { input?: string }) =>
  post(options, "/calls", { operation, input: await readInput(input ?? options.input) });

export async function run(
  file: string | undefined,
  options: ClientOptions & Partial<Record<"code" | "function" | "script" | "input", string>>,
) {
  const { function: name, script } = options;
  if ([file, options.code, name, script].filter((given) => given !== undefined).length !== 1)
    throw refuse("Give one of a file, --code, --function and --script.");
  const code = file === undefined ? options.code : await readText(file);
  if (code?.trim() === "") throw refuse(`${file ?? "--code"} is empty, so there is nothing to run.`);
  await post(options, "/runs", { code, function: name, script, input: await readInput(options.input) });
}
