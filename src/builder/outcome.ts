import type { StepOutcome } from "../runs/models/transcript.ts";

/**
 * The fields with which a tool's answer begins whenever it did less than its title suggests. A model reads them, and the
 * console shows the same words on the step.
 */
export const ended = (outcome: StepOutcome["outcome"], note: string): StepOutcome => ({ outcome, note });
