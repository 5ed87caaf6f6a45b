// Sends once, and says `failed` of a write only when it is known to have had no effect.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { Redactor } from "../../platform/redaction.ts";
import type { Outcome, PreparedRequest, Target } from "../connector.ts";
import { redactorOf } from "./credential.ts";
import { diagnose } from "./diagnosis.ts";
import { exchange } from "./exchange.ts";
import { outputOf } from "./response.ts";

const ERROR_BODY_CHARACTERS = 2000;

const accepted = (status = 0) => status >= 200 && status < 300;
const rejected = (status = 0) => status >= 400 && status < 500;

function readBody(
  response: OutboundResponse,
  redact: Redactor,
  maxDepth: number,
): { output: unknown; error?: CountersignError } {
  try {
    return { output: outputOf(response, redact, maxDepth) };
  } catch (error) {
    if (error instanceof CountersignError) return { output: null, error };
    throw error;
  }
}

/** Cut only after redaction, or half a secret could survive. */
function excerpt(body: unknown): unknown {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return text.length > ERROR_BODY_CHARACTERS ? `${text.slice(0, ERROR_BODY_CHARACTERS)}…` : body;
}

export async function send(request: PreparedRequest, target: Target, effect: "read" | "write"): Promise<Outcome> {
  const writes = effect === "write";
  const redact = redactorOf(target.credential);
  const ended = (status: "failed" | "unknown", error: CountersignError): Outcome => ({
    status: writes ? status : "failed",
    error: new CountersignError(error.code, redact.text(error.message), error.data),
  });

  const result = await exchange(request, target, { writes, limitMb: target.limits.responseMb });
  if (result.ended === "not_sent") return ended("failed", result.error);
  if (result.ended === "broken") return ended(rejected(result.status) ? "failed" : "unknown", result.error);

  const { status } = result.response;
  const { output, error } = readBody(result.response, redact, target.limits.jsonDepth);
  if (!accepted(status)) return ended(rejected(status) ? "failed" : "unknown", diagnose(status, excerpt(output)));
  // A write that the system accepted has happened, whether or not its answer can be read.
  return error && !writes ? ended("failed", error) : { status: "succeeded", output };
}
