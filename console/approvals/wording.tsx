import type { Write } from "../api.ts";
import { isObject, leavesOf } from "../json.ts";
import { viewRequest } from "../kinds/requests.ts";
import { Exact, ValuesTable } from "../ui/values.tsx";
import { FindingsTable } from "./findings.tsx";

export function askerOf({ kind, name, via }: Write["requestedBy"]): string {
  if (via === "builder") return `${name}'s Builder`;
  return kind === "member_token" ? `${name}'s assistant` : name;
}

/** A built-in's, an admin's, or one built from the operation's own summary. It is never one that the caller wrote. */
export function Sentence({ write }: { write: Write }) {
  if (write.sentence) return <Exact text={write.sentence} />;
  const [connection, operation] = write.operation.split(".");
  const summary = write.summary.split(/\.(\s|$)/)[0] ?? "";
  // "Create an issue" fits after "wants to"; "Creates an issue", "Invoice creation" and "PDF upload" may not.
  const isOrder = /^\p{L}\p{Ll}*[^s\W] (an?|the|one|all|new|multiple) /u.test(summary);
  const deed = isOrder ? summary.charAt(0).toLowerCase() + summary.slice(1) : `run “${summary || operation}”`;
  return (
    <Exact
      text={`${askerOf(write.requestedBy)} ${write.status === "pending" ? "wants" : "asked"} to ${deed} in ${connection}`}
    />
  );
}

/** A body's fields are listed by their own names, unless that would make two of them look like one. */
function valuesOf({ input = {}, request }: Pick<Write, "input" | "request">): Record<string, unknown> {
  const { findings } = viewRequest(request);
  if (findings) return Object.fromEntries(findings.facts);
  const { body, ...parameters } = input;
  const flattens =
    isObject(body) && Object.keys(body).length > 0 && !Object.keys(body).some((name) => name in parameters);
  return flattens ? { ...parameters, ...body } : input;
}

export function WriteValues({ write }: { write: Pick<Write, "input" | "request"> & { writeId?: string } }) {
  const { findings } = viewRequest(write.request);
  if (findings) return <FindingsTable of={findings} writeId={write.writeId} />;
  const values = valuesOf(write);
  if (Object.keys(values).length === 0) return <p className="text-muted">This write has no values.</p>;
  return <ValuesTable of={values} whole />;
}

/** The start of a write's values on one line, to tell it from others in a list. */
export function glimpseOf(write: Write, length: number): string {
  if (write.erasedAt) return "Its contents were erased.";
  const shown = valuesOf(write);
  const line = (Object.keys(shown).length > 0 ? leavesOf(shown) : [])
    .map(([path, value]) => `${path}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(" · ");
  return line.slice(0, length).replaceAll("\n", " ") + (line.length > length ? "…" : "");
}
