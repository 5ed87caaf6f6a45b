// Checks a version's reads when it is saved. A read of a field that is known to be absent fails the save. If there have
// been too few calls to know, the save succeeds with a warning.
import type { Break } from "../catalog/breaks.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { FunctionBody, ScriptBody } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { appendStep, joinDottedKeys, parentPath, splitPath } from "../platform/field-paths.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Db } from "../platform/store/store.ts";
import { isPrimitiveType } from "../shapes/empty.ts";
import { inWords, isAnnotation, isNamed, joinPath } from "../shapes/paths.ts";
import { ESTABLISHING_CALLS, findMaps, indexDeclared, type ShapeRecord } from "../shapes/record.ts";
import { readRecord } from "../shapes/store.ts";
import { describeBreak, keyToReference } from "./causes.ts";
import { breakEffect, normalizedSteps, pathEffect } from "./dependences.ts";
import type { Dependence } from "./lineage/trace.ts";
import { checkOutputs } from "./output-check.ts";
import { MAX_FIELDS_LISTED, type SaveNote } from "./save-notes.ts";
import { traceFields } from "./traces.ts";
import { traceWriteFields, type WriteRead } from "./write-reads.ts";

const MAX_ERRORS_LISTED = 5;

/** What the check needs to know about the version that reads the fields. */
interface Reader {
  isScript: boolean;
  isBlocking(dependence: Dependence, broken: Break): boolean;
}

/** Returns a function that checks one dependence against the operation's record, description and breaks. */
export function createChecker(
  reference: string,
  operation: Operation,
  record: ShapeRecord,
  { isBlocking, isScript }: Reader,
) {
  const declared = indexDeclared(operation.definition?.outputFields);
  const maps = findMaps(record, declared);
  const [recorded, described] = [record, declared].map((paths) => Map.groupBy(paths.keys(), parentPath));
  const mayExist = (steps: string[]) => record.has(joinPath(steps)) || isAnnotation(joinPath(steps));
  const isWrite = operation.class !== "read";

  return (dependence: Dependence): SaveNote | undefined => {
    const written = splitPath(dependence.path);
    // A binding, or the path of a reference, may leave a key with a dot unquoted.
    const spelled = isScript || isWrite ? joinDottedKeys(written, mayExist) : written;
    const steps = normalizedSteps({ path: spelled.reduce(appendStep, "") });
    const broken = operation.breaks.find((each) =>
      isWrite ? pathEffect(dependence, each.path) === "reads" : isBlocking(dependence, each),
    );
    if (broken && !broken.accepted)
      return {
        code: "contract_break",
        message: `${describeBreak(reference, broken)} ${isWrite ? "This version may fail after that write is sent" : "This version is unusable until the break clears"}.`,
      };
    if (dependence.mayBeSize) return undefined;
    const path = steps.map((_step, index) => joinPath(steps.slice(0, index + 1))).find((each) => !record.has(each));
    const parent = parentPath(path ?? "") ?? "";
    const { types = [], calls: parentCalls = 0 } = record.get(parent) ?? {};
    const fields = recorded?.get(parent) ?? [];
    const isFilled = fields.length > 0 || types.some(isPrimitiveType);
    // The parent is a map only if it has no required field. Otherwise `*` is a stray key such as "user.name".
    const hasDataKeys =
      fields.some((field) => field.endsWith("*")) &&
      fields.every((field) => !isNamed(field) || record.get(field)?.lacked);
    if (path === undefined || !isNamed(path) || !isFilled || maps.has(parent) || hasDataKeys) return undefined;
    // A system adds an annotation only where it applies, so its absence so far shows nothing.
    if (isAnnotation(path) && !broken) return undefined;

    // Calls in which the parent was null are no evidence about its fields.
    const filledCalls = Math.max(0, ...fields.map((field) => record.get(field)?.calls ?? 0));
    const calls = types.includes("null") && fields.length > 0 ? filledCalls : parentCalls;
    const isGone = broken?.kind === "missing";
    const isKnownAbsent = isGone || calls >= ESTABLISHING_CALLS || (!declared.has(path) && described?.has(parent));
    const realFields = fields.slice(0, MAX_FIELDS_LISTED).join(", ") || `no fields: it is ${types.join(" or ")}`;
    const suggestion = isGone && broken.like ? ` Did you mean ${broken.like}?` : didYouMean(path, fields);
    const message = `${reference} has no ${path}.${suggestion} In ${inWords(parent)} it has ${realFields}.`;
    if (isKnownAbsent) return { code: "unknown_field", message, fields };
    const callCount = `${calls} ${calls === 1 ? "call" : "calls"}`;
    return {
      code: "thin_record",
      message: declared.has(path)
        ? `${path} is documented for ${reference}, but has not arrived in ${callCount}.`
        : `${reference} has not had ${path} in ${callCount}, which is too few to be sure.${suggestion}`,
    };
  };
}

const unsentOutputNote = (snapshot: Snapshot, { operation, line }: WriteRead): SaveNote => ({
  code: "unsent_output",
  message: `${keyToReference(snapshot, operation)} is a write, so reading its output throws unless it has been sent. Pass a field to a later write with writes.ref(write, "field"), or wait for the output with await writes.outcome(write).`,
  line,
});

/** Checks one path in a read's output, as a poll names it. An operation that has had no call gives no note. */
export async function checkOutputPath(
  db: Db,
  snapshot: Snapshot,
  key: string,
  path: string,
): Promise<SaveNote | undefined> {
  const operation = snapshot.enabled.get(key);
  if (!operation?.provedAt) return undefined;
  const isBlocking = (dependence: Dependence, broken: Break) =>
    broken.accepted === true && pathEffect(dependence, broken.path) === "reads";
  const check = createChecker(keyToReference(snapshot, key), operation, await readRecord(db, operation), {
    isScript: true,
    isBlocking,
  });
  return check({ operation: key, path, certain: true, via: [] });
}

/**
 * Runs the checks for a version that is being saved. Returns the warnings, or throws `unknown_field` or `invalid_input`. `ofCalls` are the mistakes found in its calls.
 */
export async function checkAtSave(
  db: Db,
  snapshot: Snapshot,
  name: string,
  body: FunctionBody | ScriptBody,
  ofCalls: SaveNote[],
): Promise<SaveNote[]> {
  const reader: Reader = {
    isScript: body.kind === "script",
    isBlocking: (dependence, broken) => breakEffect(snapshot, body, dependence, broken) === "reads",
  };
  const notes: SaveNote[] = body.lineage.unfollowed.map(({ line, reason }) => ({
    code: "unfollowed",
    message: `${reason.replace(/\.$/, "")}. A break under this value will show only as a warning.`,
    line,
  }));
  const ofWrites = traceWriteFields(snapshot, body);
  // A script waits for an output that a binding names.
  for (const read of reader.isScript ? [] : ofWrites) if (read.isDirect) notes.push(unsentOutputNote(snapshot, read));
  const fields = [...traceFields(snapshot, body), ...ofWrites.filter(({ path }) => path !== "")];
  for (const [key, dependences] of Map.groupBy(fields, ({ operation }) => operation)) {
    const [reference, operation] = [keyToReference(snapshot, key), snapshot.enabled.get(key)];
    const record = operation && (await readRecord(db, operation));
    const check = operation?.provedAt && record ? createChecker(reference, operation, record, reader) : undefined;
    for (const dependence of dependences.filter(({ certain }) => certain).slice(0, check ? undefined : 1)) {
      const note = check
        ? check(dependence)
        : ({
            code: "untested",
            message: `${reference} has had no successful call, so the fields read from it cannot be checked.`,
          } as const);
      if (note) notes.push({ ...note, line: dependence.line, stage: dependence.stage });
    }
  }
  notes.push(...(await checkOutputs(db, snapshot, name, body)), ...ofCalls);
  const distinct = [...new Map(notes.map((note) => [`${note.line} ${note.stage} ${note.message}`, note])).values()];
  const errors = distinct.filter(({ code, isCertain }) => code === "unknown_field" || isCertain);
  if (errors.length === 0) return distinct;
  const messages = errors
    .slice(0, MAX_ERRORS_LISTED)
    .map(({ message, line, stage }) =>
      line ? `Line ${line}: ${message}` : stage ? `Stage ${stage}: ${message}` : message,
    );
  const path = body.kind === "function" ? "source" : "stages";
  const issues = errors.map(({ message, line, stage }) => ({ path, message, line, stage }));
  const code = errors[0]?.code === "unknown_field" ? "unknown_field" : "invalid_input";
  throw new CountersignError(code, messages.join(" "), { issues, fields: errors[0]?.fields });
}
