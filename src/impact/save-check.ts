// At save, a read of a field that is known to be absent fails. Where the record is too thin to know, the save warns.
import type { Break } from "../catalog/breaks.ts";
import type { Operation } from "../catalog/operations.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { FunctionBody, ScriptBody } from "../catalog/versions.ts";
import { CountersignError } from "../platform/errors.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Db } from "../platform/store/store.ts";
import { inWords, isNamed, joinPath, parentPath } from "../shapes/paths.ts";
import { declaredIn, ESTABLISHING_CALLS, findMaps, type ShapeRecord } from "../shapes/record.ts";
import { readRecord } from "../shapes/store.ts";
import { breakInWords, referenceOfKey } from "./causes.ts";
import { bearingOn, stepsRead } from "./dependences.ts";
import type { Dependence } from "./lineage/trace.ts";
import { checkOutputs } from "./output-check.ts";
import { FIELDS_TOLD, type Note } from "./save-notes.ts";
import { dependencesOf } from "./traces.ts";

const ERRORS_TOLD = 5;

type Stops = (dependence: Dependence, broken: Break) => boolean;

function checker(reference: string, operation: Operation, record: ShapeRecord, stops: Stops) {
  const declared = declaredIn(operation.definition?.outputFields);
  const maps = findMaps(record, declared);
  const [recorded, described] = [record, declared].map((paths) => Map.groupBy(paths.keys(), parentPath));

  return (dependence: Dependence): Note | undefined => {
    const steps = stepsRead(dependence);
    const broken = operation.breaks.find((each) => stops(dependence, each));
    if (broken && !broken.accepted)
      return {
        code: "contract_break",
        message: `${breakInWords(reference, broken)} This is unusable while that is so.`,
      };
    if (dependence.mayBeSize) return undefined;
    const path = steps.map((_step, index) => joinPath(steps.slice(0, index + 1))).find((each) => !record.has(each));
    const parent = parentPath(path ?? "") ?? "";
    const { types = [], calls: parentCalls = 0 } = record.get(parent) ?? {};
    const fields = recorded?.get(parent) ?? [];
    const isFilled = fields.length > 0 || types.some((type) => !/^(null|object|array)$/.test(type));
    // Beside a field that is always there, a wildcard stands for a stray key such as "@odata.context".
    const isKeyed =
      fields.some((field) => field.endsWith("*")) &&
      fields.every((field) => !isNamed(field) || record.get(field)?.lacked);
    if (path === undefined || !isNamed(path) || !isFilled || maps.has(parent) || isKeyed) return undefined;

    // A call in which the parent was null says nothing of its fields.
    const filledCalls = Math.max(0, ...fields.map((field) => record.get(field)?.calls ?? 0));
    const calls = types.includes("null") && fields.length > 0 ? filledCalls : parentCalls;
    const isGone = broken?.kind === "missing";
    const isKnown = isGone || calls >= ESTABLISHING_CALLS || (!declared.has(path) && described?.has(parent));
    const real = fields.slice(0, FIELDS_TOLD).join(", ") || `no fields: it is ${types.join(" or ")}`;
    const near = isGone && broken.like ? ` Did you mean ${broken.like}?` : didYouMean(path, fields);
    if (isKnown)
      return {
        code: "unknown_field",
        message: `${reference} has no ${path}.${near} In ${inWords(parent)} it has ${real}.`,
        fields,
      };
    const sofar = `${calls} ${calls === 1 ? "call" : "calls"}`;
    return {
      code: "thin_record",
      message: declared.has(path)
        ? `${path} is documented for ${reference}, but has not arrived in ${sofar}.`
        : `${reference} has not had ${path} in ${sofar}, which is too few to be sure.${near}`,
    };
  };
}

/** Gives the warnings, or throws `unknown_field`. */
export async function checkAtSave(
  db: Db,
  snapshot: Snapshot,
  name: string,
  body: FunctionBody | ScriptBody,
): Promise<Note[]> {
  const stops: Stops = (dependence, broken) => bearingOn(snapshot, body, dependence, broken) === "reads";
  const notes: Note[] = body.lineage.unfollowed.map(({ line, reason }) => ({
    code: "unfollowed",
    message: `${reason.replace(/\.$/, "")}. A break under this value will show only as a warning.`,
    line,
  }));
  for (const [key, dependences] of Map.groupBy(dependencesOf(snapshot, body), ({ operation }) => operation)) {
    const [reference, operation] = [referenceOfKey(snapshot, key), snapshot.enabled.get(key)];
    const record = operation && (await readRecord(db, operation));
    const check = operation?.provedAt && record ? checker(reference, operation, record, stops) : undefined;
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
  notes.push(...(await checkOutputs(db, snapshot, name, body)));
  const distinct = [...new Map(notes.map((note) => [`${note.line} ${note.message}`, note])).values()];
  const errors = distinct.filter(({ code }) => code === "unknown_field");
  if (errors.length === 0) return distinct;
  const told = errors
    .slice(0, ERRORS_TOLD)
    .map(({ message, line, stage }) =>
      line ? `Line ${line}: ${message}` : stage ? `Stage ${stage}: ${message}` : message,
    );
  const issues = errors.map(({ message, line, stage }) => ({
    path: body.kind === "function" ? "source" : "stages",
    message,
    line,
    stage,
  }));
  throw new CountersignError("unknown_field", told.join(" "), { issues, fields: errors[0]?.fields });
}
