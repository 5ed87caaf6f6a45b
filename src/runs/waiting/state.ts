// What a suspended run keeps beside its journal, so that any node can start its execution again. A run that waits outlives
// an upgrade, so every later release must read this.
import type { Actor, Principal } from "../../identity/principal.ts";
import type { SavedConversation } from "../models/transcript.ts";

/** A script's run, and the model's stage at which it waits. */
export interface StageOfRun {
  runId: string;
  stage: { script: string; name: string };
}

export interface ResumeState {
  principal?: Principal | undefined;
  /** How many of the run's log lines were printed before the suspended execution began. */
  earlierLogs?: number;
  /** The run's `resumes` when it was suspended. */
  resumes?: number;
  /** For code that was run inside a script's stage. Its calls belong to the script's run. */
  within?: StageOfRun;
  /** The script's version, and the index of the stage at which the execution began. */
  script?: { name: string; version: number; from: number };
  /** Who started a hosted agent. */
  starter?: Actor;
  /** Why no policy may approve the run's writes, if that was so from its start. */
  whyNoPolicy?: string | undefined;
  /** A hosted agent's conversation, if one of its tools waits. */
  conversation?: SavedConversation | undefined;
}
