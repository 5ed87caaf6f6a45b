// A sandbox is saved in parts, each with what was added since the part before. A run that waits outlives an upgrade, so
// every later release must read these parts.
import { randomUUID } from "node:crypto";
import { CountersignError, type ErrorBody } from "../platform/errors.ts";
import { parseExact } from "../platform/numbers.ts";
import type { SavedJournal } from "./seat.ts";
import type { SavedStandIns } from "./stand-ins.ts";

export interface SavedSandbox extends SavedJournal {
  standIns: SavedStandIns;
  logs: string[];
}

/** Joins the parts, and finds in them what the server knew about each program. Without parts, the sandbox is new. */
export function readSaved(parts: SavedSandbox[]) {
  const { seed, cpuMs } = parts.at(-1) ?? { seed: randomUUID(), cpuMs: 0 };
  const steps = parts.flatMap((part) => part.steps);
  /** The programs that were started, by the site that started them. */
  const frames = new Map<string, { id: number; refusals: Map<number, CountersignError> }>();
  const refusalsByFrame = new Map<number, Map<number, CountersignError>>();
  let lastFrameId = 0;
  for (const { input } of steps) {
    if (input.type === "start") {
      const refusals = new Map<number, CountersignError>();
      frames.set(input.site, { id: input.frame, refusals });
      refusalsByFrame.set(input.frame, refusals);
      lastFrameId = Math.max(lastFrameId, input.frame);
    } else if (input.failed) {
      const { code, message, data }: ErrorBody = parseExact(input.json);
      refusalsByFrame.get(input.frame)?.set(input.call, new CountersignError(code, message, data));
    }
  }
  return {
    journal: { seed, steps, cpuMs },
    frames,
    lastFrameId,
    standIns: parts.map((part) => part.standIns),
    logs: parts.flatMap((part) => part.logs),
  };
}
