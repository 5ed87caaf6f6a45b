// Checks a version's reads of function outputs when it is saved. Reading an output that the live function does not
// return fails the save.
import { draftOf, findResource, getVersion } from "../catalog/resources.ts";
import type { Snapshot } from "../catalog/snapshot.ts";
import type { FunctionBody, ScriptBody } from "../catalog/versions.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Db } from "../platform/store/store.ts";
import { describeAbsence } from "./causes.ts";
import type { Lineage } from "./lineage/lineage.ts";
import type { FindAbsence } from "./lineage/outputs.ts";
import { ELEMENT } from "./lineage/paths.ts";
import { type AbsentOutput, createOutputTracer } from "./lineage/trace.ts";
import { createLossFinder } from "./lost-outputs.ts";
import { MAX_FIELDS_LISTED, type SaveNote } from "./save-notes.ts";
import { liveLineages } from "./traces.ts";

async function draftLineages(db: Db, orgId: string, names: Set<string>): Promise<Map<string, Lineage>> {
  const drafts = new Map<string, Lineage>();
  for (const name of names) {
    const resource = await findResource(db, orgId, "function", name);
    const draft = resource && draftOf(resource);
    if (resource && draft) drafts.set(name, (await getVersion(db, resource, draft)).body.lineage);
  }
  return drafts;
}

function unknownOutputNote(absent: AbsentOutput): SaveNote {
  const { path, parent, outputs, line, stage } = absent;
  const isList = outputs.some((output) => output.endsWith(ELEMENT));
  const realOutputs = isList ? "a list" : outputs.slice(0, MAX_FIELDS_LISTED).join(", ") || "no fields";
  const message = `${describeAbsence(absent)}${didYouMean(path, outputs)} ${parent ? `In ${parent} it` : "It"} returns ${realOutputs}.`;
  return { code: "unknown_field", message, fields: outputs, line, stage };
}

/**
 * Returns a note for each absent output that a version reads. If a draft of the function returns the output, the note
 * is only a warning, so that a function and its readers can be drafted together.
 */
export async function checkOutputs(
  db: Db,
  snapshot: Snapshot,
  ownName: string,
  body: FunctionBody | ScriptBody,
): Promise<SaveNote[]> {
  function findAbsent(drafts: Map<string, Lineage>) {
    const lineageOf = (name: string) =>
      body.kind === "function" && name === ownName ? body.lineage : (drafts.get(name) ?? liveLineages(snapshot)(name));
    const findLoss: FindAbsence = (name, path) =>
      lineageOf(name) === liveLineages(snapshot)(name) ? createLossFinder(snapshot)(name, path) : undefined;
    return createOutputTracer(lineageOf, findLoss)(body.lineage).filter(({ certain }) => certain);
  }
  const absent = findAbsent(new Map());
  if (absent.length === 0) return [];
  const involved = absent.flatMap((each) => [
    each.function,
    ...each.passedOnFrom,
    ...each.via.map((link) => link.function),
  ]);
  const absentFromDrafts = findAbsent(await draftLineages(db, snapshot.orgId, new Set(involved)));
  return absent.map((each) => {
    const staysAbsent = absentFromDrafts.some((other) => other.function === each.function && other.path === each.path);
    if (staysAbsent) return unknownOutputNote(each);
    const message = `${describeAbsence(each)} A draft fixes that, and must go live before this version can.`;
    return { code: "draft_output", message, line: each.line, stage: each.stage };
  });
}
