// The commands that are clients of a running server. Each prints the answer as JSON, and fails if the call or run did.
import { messageOf } from "../platform/errors.ts";
import { asObject, type JsonObject, parseJson } from "../platform/json.ts";
import { defaultLimits } from "../platform/limits.ts";
import type { ClientOptions } from "./options.ts";
import { readText } from "./read-text.ts";
import { accepted, findOnlyOrganization, refuse, send } from "./request.ts";
import { listWaits, waitForEnd } from "./wait.ts";

/** A run that waits has neither failed nor done its work, so a shell script must be able to tell it from both. */
const WAITING_EXIT_CODE = 2;

type RunOptions = ClientOptions & { input?: string; wait?: boolean };

const orgPath = async ({ url, org }: ClientOptions) =>
  `/orgs/${encodeURIComponent(org ?? (await findOnlyOrganization(url)))}`;

function report(answer: JsonObject): void {
  console.log(JSON.stringify(answer, null, 2));
  if (answer.waitingFor) {
    console.error(`${listWaits(answer)}\nIt goes on by itself. To wait for its end: countersign wait ${answer.runId}`);
    process.exitCode = WAITING_EXIT_CODE;
  } else if ("logs" in answer && (answer.status === "failed" || answer.status === "cancelled")) {
    console.error(asObject(answer.error).message ?? `The run's status is ${answer.status}.`);
    process.exitCode = 1;
  }
  if (answer.planUrl && !answer.waitingFor)
    console.error(`Several writes wait for a person. Decide on them together at ${answer.planUrl}`);
}

async function post(options: RunOptions, path: string, body: JsonObject): Promise<void> {
  const base = await orgPath(options);
  const answer = accepted(await send(options.url, "POST", base + path, body));
  report(
    options.wait && answer.waitingFor ? await waitForEnd(options.url, `${base}/runs/${answer.runId}`, answer) : answer,
  );
}

async function readInput(given = "{}"): Promise<unknown> {
  const json = /^(-$|@)/.test(given) ? await readText(given.replace(/^@/, "")) : given;
  try {
    return parseJson(json, defaultLimits.jsonDepth);
  } catch (error) {
    throw refuse(`The input is not JSON (${messageOf(error)}).`);
  }
}

export const call = async (operation: string, input: string | undefined, options: RunOptions) =>
  post(options, "/calls", { operation, input: await readInput(input ?? options.input) });

export async function run(
  file: string | undefined,
  options: RunOptions & Partial<Record<"code" | "function" | "script", string>>,
) {
  const { function: name, script } = options;
  if ([file, options.code, name, script].filter((given) => given !== undefined).length !== 1)
    throw refuse("Give one of a file, --code, --function and --script.");
  const code = file === undefined ? options.code : await readText(file);
  if (code?.trim() === "") throw refuse(`${file ?? "--code"} is empty, so there is nothing to run.`);
  await post(options, "/runs", { code, function: name, script, input: await readInput(options.input) });
}

export const wait = async (runId: string, options: ClientOptions) =>
  report(await waitForEnd(options.url, `${await orgPath(options)}/runs/${encodeURIComponent(runId)}`));
