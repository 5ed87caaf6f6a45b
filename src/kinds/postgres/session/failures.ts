// Turns database errors into ours. PostgreSQL's messages quote values and rows, and our messages are logged, so the
// server's text about a statement goes only in `data.body`.
import { DatabaseError, escapeIdentifier } from "pg";
import { isUnknownAuthority } from "../../../platform/certificates.ts";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import type { Outcome, Target } from "../../target.ts";
import { loginSettings, NO_TLS } from "./pools.ts";

/** Causes by SQLSTATE prefix. The first match wins. */
const CAUSES: [RegExp, cause: string, message: string][] = [
  [
    /^22P05/,
    "bad_input",
    "A character cannot be converted to or from the database's encoding. Use only characters that its encoding has.",
  ],
  [
    /^22021/,
    "bad_input",
    "Some text is not valid in its encoding. If the database's encoding is SQL_ASCII, convert the column in the statement.",
  ],
  [/^22/, "bad_input", "The database could not accept or compute a value. Check the input."],
  [/^23/, "constraint", "The statement would break one of the database's constraints. Check the input."],
  [
    /^25006/,
    "read_only",
    "The statement writes, but ran as a read or in a read-only database. If it is meant to write, give it a write's class.",
  ],
  [/^2D/, "own_transaction", "The procedure commits or rolls back by itself, which is not allowed."],
  [/^40|^55P03/, "conflict", "The statement conflicted with another transaction and was rolled back. Retry it."],
  [/^42501/, "forbidden", "The database does not let this role do that, perhaps by a row-level security policy."],
  [
    /^42|^3F/,
    "bad_statement",
    "The statement no longer matches the database. Ask an Admin to redefine it, or, if it was discovered, to run Discover and adopt the change.",
  ],
  [
    /^57014/,
    "statement_timeout",
    "The statement ran past the time limit, and was cancelled. Narrow it, or add an index.",
  ],
  [/^57P|^08(?!P01)/, "dropped", "The database ended the session."],
];

/** Whether the error came from the server with a SQLSTATE that matches `states`. */
export const hasState = (error: unknown, states: RegExp): error is DatabaseError =>
  error instanceof DatabaseError && states.test(error.code ?? "");

export const missingPrivilege = (grants: string[]) =>
  new CountersignError(
    "missing_privilege",
    "The connection's role lacks privileges. Have the database's owner run these GRANT statements, then try again.",
    { grants },
  );

/** PgBouncer gives all its own errors the state of a protocol violation, so only their text tells them apart. */
function poolerCause({ code, severity, message }: DatabaseError): [cause: string, advice: string] | undefined {
  if (code !== "08P01" || severity !== "FATAL") return undefined;
  return message === "query_wait_timeout"
    ? ["busy", "The database's pooler had no free session. Try again later."]
    : ["dropped", "The database or its pooler ended the session."];
}

/** PostgreSQL gives a character that it cannot convert only as bytes, such as 0xe2 0x82 0xac. */
function nameCharacter(message: string): string | undefined {
  const [, bytes] = /((?:0x[\da-f]{2} )+)in encoding "UTF8" has no equivalent/.exec(message) ?? [];
  return bytes && `The character is ${Buffer.from(bytes.replace(/0x| /g, ""), "hex")}.`;
}

/** Converts anything thrown while running a statement into an error with a cause and a next step. */
export function statementFailure(error: unknown, { redact }: Target): CountersignError {
  if (error instanceof CountersignError) return error;
  if (!(error instanceof DatabaseError))
    return upstreamError("unreadable", "The statement or its result could not be read.", {
      body: redact.text(messageOf(error)),
    });
  const { code: status = "", message, detail, hint } = error;
  const [, ...known] = CAUSES.find(([states]) => states.test(status)) ?? [];
  const [cause = "refused", advice = "The database refused the statement."] = poolerCause(error) ?? known;
  const body = redact.text([message, nameCharacter(message), detail, hint].filter(Boolean).join("\n"));
  return upstreamError(cause, `${advice} (SQLSTATE ${status})`, { status, body });
}

/** Explains a failure to connect. No statement has run yet, so the server's message holds no data and can be quoted. */
export function connectFailure(error: unknown, target: Target): CountersignError {
  if (error instanceof CountersignError) return error;
  const reason = target.redact.text(messageOf(error));
  const { host, port, database, user } = loginSettings(target);
  /** `field` names the setting that would fix the failure, so that the console can point to it. */
  const tlsFailure = (field: string, message: string) => upstreamError("unreachable", message, { field });

  if (hasState(error, /^42501/)) {
    const role = target.redact.text(escapeIdentifier(user));
    return missingPrivilege([`GRANT CONNECT ON DATABASE ${escapeIdentifier(database)} TO ${role};`]);
  }
  if (hasState(error, /^28/) || /^SASL|authentication failed|^no such user/.test(reason))
    return upstreamError(
      "wrong_credential",
      `The database refused the login (${reason}). Check the credential and TLS settings.`,
    );
  if (hasState(error, /^3D/)) return upstreamError("unreachable", `The server says: ${reason}. Check the address.`);
  if (reason === NO_TLS)
    return tlsFailure(
      "tls.mode",
      `${host}:${port} offers no TLS, which this connection requires. Turn TLS on in the database, or, if you trust the network, set the TLS mode (tls.mode) to disable.`,
    );
  if (isUnknownAuthority(error))
    return tlsFailure(
      "tls.ca",
      `TLS with ${host}:${port} failed (${reason}). Its certificate comes from an authority that this connection does not trust. Paste the database's CA certificate into Certificate authority (tls.ca) in the connection's TLS settings.`,
    );
  if (/certificate|ssl|tls/i.test(reason))
    return tlsFailure("tls.mode", `TLS with ${host}:${port} failed (${reason}). Check the mode and the certificates.`);
  if (reason === "timeout exceeded when trying to connect")
    return upstreamError("busy", "All of this connection's sessions were busy until the timeout. Try again later.");
  return upstreamError(
    "unreachable",
    `${host}:${port} could not be reached (${reason}). Check the address, and that the database is running.`,
  );
}

/** Wraps an error as the outcome of a call that had no effect. */
export const failedOutcome = (error: unknown, target: Target): Outcome => ({
  status: "failed",
  error: statementFailure(error, target),
});
