import { CountersignError } from "../../platform/errors.ts";
import type { Success } from "../connector.ts";

const byStatus: Record<number, [cause: string, remedy: string]> = {
  400: ["bad_input", "It rejected the input: a parameter may be missing or wrong. Its answer should say which."],
  401: [
    "wrong_credential",
    "The credential is wrong, missing or has expired. An Admin can enter a new one on the connection.",
  ],
  403: [
    "scope_too_narrow",
    "The credential's scope is too narrow for this. Widen it in that system, or enter another credential.",
  ],
  404: [
    "not_found",
    "The path or the record was not found. Check the ids in the input, and the base path in the connection's address.",
  ],
  405: ["wrong_method", "It does not take this method at this path. Check the operation's definition."],
  409: ["conflict", "The request conflicts with the record's present state. Read the record again first."],
  422: ["bad_input", "It rejected the input: a parameter may be missing or wrong. Its answer should say which."],
  429: ["rate_limited", "It is limiting the rate of calls. Wait before calling again."],
};

function causeOf(status: number): [cause: string, remedy: string] {
  if (status >= 500) return ["system_error", "The fault is on its side."];
  if (GIVEN_UP.includes(status)) return ["system_error", "It gave up on the request before the work had ended."];
  if (status < 400) return ["redirect", "That is a redirect, which was not followed. Check the connection's address."];
  return byStatus[status] ?? ["rejected", "It rejected the request. Its answer should say why."];
}

/** A timeout and a cancelled call. A gateway answers with these while the system behind it may still be at work. */
const GIVEN_UP = [408, 499];

/** Whether this status says that the request was turned away, and so had no effect. */
export const isRefusal = (status = 0): boolean => status >= 400 && status < 500 && !GIVEN_UP.includes(status);

/** Names the cause and remedy of a status other than 2xx. The body goes in `data`, because messages are logged. */
export function diagnose(status: number, body: unknown): CountersignError {
  const [cause, remedy] = causeOf(status);
  return new CountersignError("upstream_failed", `The system answered ${status}. ${remedy}`, { status, cause, body });
}

/** A write that the system has accepted has happened, whether or not its answer can be read and kept. */
export const answerNotKept = ({ message }: CountersignError): Success => ({
  status: "succeeded",
  output: null,
  notes: [`The system accepted the write, but its answer could not be kept. ${message}`],
});

const ERROR_BODY_CHARACTERS = 2000;

/** Cut only after redaction, or half a secret could survive. */
export function excerpt(body: unknown): unknown {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  return text.length > ERROR_BODY_CHARACTERS ? `${text.slice(0, ERROR_BODY_CHARACTERS)}…` : body;
}
