// Chooses the response headers that a caller gets. A cookie or a credential is never among them.
import type { OutboundResponse } from "../../platform/egress/exchange.ts";
import type { Redactor } from "../../platform/redaction.ts";
import { HEADER_NAME } from "./call.ts";

/** The headers that a next call needs: where a record or a job is, which version it has, and when to ask again. */
const FOR_NEXT_CALL = [
  "location",
  "content-location",
  "odata-entityid",
  "operation-location",
  "azure-asyncoperation",
  "etag",
  "last-modified",
  "retry-after",
];

/** A system may answer with a new session or token, which redaction cannot know. A paging token is no such secret. */
const SIGNS_IN =
  /cookie|authorization|authenticat|secret|password|jwt|session-?id|^(x-)?(token|auth|session)$|(api|access|auth|refresh|session|subject|security|bearer|user|\bid|[cx]srf)[-_]?(token|key)/;

/** Some descriptions declare these on every response, but they tell only a browser anything. */
const FOR_BROWSERS = "access-control-";

/** Returns those of a description's header names that callers get besides the usual ones, or undefined if none. */
export function declaredHeaders(names: string[]): string[] | undefined {
  const distinct = new Set(names.map((name) => name.trim().toLowerCase()));
  const added = [...distinct].filter(
    (name) =>
      HEADER_NAME.test(name) && !SIGNS_IN.test(name) && !name.startsWith(FOR_BROWSERS) && !FOR_NEXT_CALL.includes(name),
  );
  return added.length > 0 ? added.sort() : undefined;
}

/** Returns the redacted headers for the caller, or undefined if the response has none of them. */
export function headersForCaller({ headers }: OutboundResponse, redact: Redactor, declared: string[] = []) {
  const sent = [...FOR_NEXT_CALL, ...declared].filter((name) => Object.hasOwn(headers, name));
  if (sent.length === 0) return undefined;
  return Object.fromEntries(sent.map((name) => [name, redact.text([headers[name]].flat().join(", "))]));
}
