// What an execution has done outside its sandbox. It is saved together with the sandbox, so that a resumed execution
// repeats none of it. A run that waits outlives an upgrade, so every later release must read a `JournalPart`.
import type { BegunCall } from "../../gate/index.ts";
import { watchAdditions } from "../../platform/additions.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { SavedSandbox } from "../../sandbox/saved.ts";

/** A finished stage of a script. A skipped stage has no output. */
interface FinishedStage {
  output?: unknown;
}

/** What an execution has added to its journal since the part before. */
export interface JournalPart {
  sandbox: SavedSandbox;
  functions: [siteId: string, BegunCall][];
  stages: [name: string, FinishedStage][];
  writeIds: string[];
  refusedWrite: string | undefined;
}

export type History = ReturnType<typeof createHistory>;

export function createHistory(sandbox: Sandbox, parts: JournalPart[] = []) {
  const functions = new Map(parts.flatMap((part) => part.functions));
  const stages = new Map(parts.flatMap((part) => part.stages));
  const writeIds = new Set(parts.flatMap((part) => part.writeIds));
  const [newFunctions, newStages] = [watchAdditions(functions), watchAdditions(stages)];
  const newWriteIds = watchAdditions(writeIds);
  const history = {
    functions,
    stages,
    /** The writes that the execution's calls have returned. */
    writeIds,
    /** The reference of the first write that the gate refused. */
    refusedWrite: parts.at(-1)?.refusedWrite,
    /** Returns what was added since the last call, or undefined if the journal has outgrown its limit. */
    save(): JournalPart | undefined {
      const saved = sandbox.save();
      const added = { functions: newFunctions(), stages: newStages(), writeIds: newWriteIds() };
      return saved && { sandbox: saved, ...added, refusedWrite: history.refusedWrite };
    },
  };
  return history;
}
