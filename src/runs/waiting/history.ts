// What an execution has done outside its sandbox. It is saved together with the sandbox, so that a resumed execution
// repeats none of it. A run that waits outlives an upgrade, so every later release must read a `JournalPart`.
import type { Source } from "../../access/index.ts";
import type { BegunCall } from "../../gate/index.ts";
import { watchAdditions } from "../../platform/additions.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { SavedSandbox } from "../../sandbox/saved.ts";
import { joinProvenance, type Provenance, sourceKey } from "../results/provenance.ts";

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
  provenance?: Provenance;
}

export type History = ReturnType<typeof createHistory>;

export function createHistory(sandbox: Sandbox, parts: JournalPart[] = []) {
  const functions = new Map(parts.flatMap((part) => part.functions));
  const stages = new Map(parts.flatMap((part) => part.stages));
  const writeIds = new Set(parts.flatMap((part) => part.writeIds));
  const [newFunctions, newStages] = [watchAdditions(functions), watchAdditions(stages)];
  const newWriteIds = watchAdditions(writeIds);
  const earlier = joinProvenance(...parts.map((part) => part.provenance));
  const sources = new Map(earlier.sources.map((source) => [sourceKey(source), source]));
  const repeatedWrites = new Set(earlier.repeatedWrites);
  const [newSources, newRepeatedWrites] = [watchAdditions(sources), watchAdditions(repeatedWrites)];
  const history = {
    functions,
    stages,
    /** The writes that the execution's calls have returned. */
    writeIds,
    repeatedWrites,
    addSource: (source: Source) => void sources.set(sourceKey(source), source),
    provenance: (): Provenance => ({ sources: [...sources.values()], repeatedWrites: [...repeatedWrites] }),
    /** The reference of the first write that the gate refused. */
    refusedWrite: parts.at(-1)?.refusedWrite,
    /** Returns what was added since the last call, or undefined if the journal has outgrown its limit. */
    save(): JournalPart | undefined {
      const saved = sandbox.save();
      const added = { functions: newFunctions(), stages: newStages(), writeIds: newWriteIds() };
      const provenance = { sources: newSources().map(([, source]) => source), repeatedWrites: newRepeatedWrites() };
      return saved && { sandbox: saved, ...added, provenance, refusedWrite: history.refusedWrite };
    },
  };
  return history;
}
