// The answers to the three questions, as the log shows them for each call.

import type { Answers } from "../log/entry-schema.ts";
import type { CountersignError } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";
import { isBoundByGrants } from "./purposes.ts";

/** The first two answers. The third is null until the call gets that far. */
export const answersFor = (caller: Caller, { enabled, offered }: { enabled: boolean; offered: boolean }): Answers => ({
  enabled: enabled ? "yes" : "no",
  offered: !offered ? "no" : isBoundByGrants(caller) ? "yes" : "skipped",
  approved: null,
});

/** A refusal names the question that failed in `data.question`. This turns that question's answer to no. */
export const answersAfter = ({ data: { question } }: CountersignError, answers: Answers): Answers =>
  question === "enabled" || question === "offered" ? { ...answers, [question]: "no" } : answers;
