import type { Write } from "../api.ts";
import { isObject, listLeaves } from "../json.ts";
import { viewRequest } from "../kinds/requests.ts";
import { Exact, Value, ValuesTable } from "../ui/values.tsx";
import { FileLink, textFileLabel, withFileNames } from "./files.tsx";
import { FindingsTable } from "./findings.tsx";
import { describeReference, placeFinder, ReferenceLink } from "./references.tsx";

type Shown = Pick<Write, "input" | "request" | "references" | "files">;

/** Returns the name to show for a caller: an agent, a person, or a person's assistant or Builder. */
export function callerName({ kind, name, via }: Write["requestedBy"]): string {
  if (via === "builder") return `${name}'s Builder`;
  return kind === "member_token" ? `${name}'s assistant` : name;
}

/**
 * Shows the sentence that heads a write. It comes from a built-in, from an Admin, or from the operation's summary. The
 * caller never writes it.
 */
export function Sentence({ write }: { write: Write }) {
  if (write.sentence) return <Exact text={write.sentence} />;
  const [connection, operation] = write.operation.split(".");
  const summary = write.summary.split(/\.(\s|$)/)[0] ?? "";
  // "Create an issue" fits after "wants to"; "Creates an issue", "Invoice creation" and "PDF upload" may not.
  const isImperative = /^\p{L}\p{Ll}*[^s\W] (an?|the|one|all|new|multiple) /u.test(summary);
  const action = isImperative ? summary.charAt(0).toLowerCase() + summary.slice(1) : `run “${summary || operation}”`;
  return (
    <Exact
      text={`${callerName(write.requestedBy)} ${write.status === "pending" ? "wants" : "asked"} to ${action} in ${connection}`}
    />
  );
}

/**
 * Returns the values to show for a write. The body's fields are listed without the `body.` prefix, unless one has the
 * same name as a parameter.
 */
function displayedValues({ input: given = {}, request, references = [], files = [] }: Shown) {
  const input = withFileNames(given, files);
  const { findings } = viewRequest(request);
  const { body, ...parameters } = input;
  const flattens =
    isObject(body) && Object.keys(body).length > 0 && !Object.keys(body).some((name) => name in parameters);
  const values = findings ? Object.fromEntries(findings.facts) : flattens ? { ...parameters, ...body } : input;
  return { values, referenceAt: placeFinder(references, flattens), fileAt: placeFinder(files, flattens) };
}

export function WriteValues({ write }: { write: Shown & { writeId?: string } }) {
  const { findings } = viewRequest(write.request);
  if (findings) return <FindingsTable of={findings} writeId={write.writeId} />;
  const { values, referenceAt, fileAt } = displayedValues(write);
  if (Object.keys(values).length === 0) return <p className="text-muted">This write has no values.</p>;
  function showFileOrReference(path: string, value: unknown) {
    const file = fileAt(path);
    if (file)
      return (
        <>
          {file.isText && <p className="text-muted">{textFileLabel(file)}</p>}
          {(file.isText || value !== file.name) && (
            <p>
              <Value of={value} />
            </p>
          )}
          <FileLink file={file} writeId={write.writeId} />
        </>
      );
    const reference = referenceAt(path);
    if (!reference) return undefined;
    return (
      <>
        {reference.value !== undefined && <Value of={value} />} <ReferenceLink of={reference} />
      </>
    );
  }
  return <ValuesTable of={values} whole show={showFileOrReference} />;
}

/** Returns the start of a write's values on one line, so that writes in a list can be told apart. */
export function previewValues(write: Write, length: number): string {
  if (write.erasedAt) return "Its contents were erased.";
  const { values, referenceAt, fileAt } = displayedValues(write);
  function textOf(path: string, value: unknown) {
    const file = fileAt(path);
    if (file?.isText) return `${textFileLabel(file)} ${value}`;
    const reference = referenceAt(path);
    if (reference && reference.value === undefined) return `(${describeReference(reference)})`;
    return typeof value === "string" ? value : JSON.stringify(value);
  }
  const line = (Object.keys(values).length > 0 ? listLeaves(values) : [])
    .map(([path, value]) => `${path}: ${textOf(path, value)}`)
    .join(" · ");
  return line.slice(0, length).replaceAll("\n", " ") + (line.length > length ? "…" : "");
}
