import { answersAfter, type RouteNote } from "../access/index.ts";
import type { Answers, Entry } from "../log/entry-schema.ts";
import type { Call, Ending } from "./types.ts";

/** Returns a function that builds the call's log entry once it is known how the call ended. */
export function entryMaker(
  { orgId, caller, reference, runId }: Call,
  { answers, routeNote }: { answers: Answers; routeNote?: RouteNote | undefined },
  started: number,
) {
  const about = {
    orgId,
    kind: "call",
    action: caller.purpose,
    actor: caller.actor,
    subject: reference,
    runId,
  } as const;
  const placeInRun = runId ? { stage: caller.stage?.name, function: caller.functions?.at(-1)?.name } : undefined;
  const tried = caller.tried && { triedAgent: caller.tried.agent.name, triedVersion: caller.tried.agent.version };
  return ({ status, error, detail, writeId }: Ending): Entry => ({
    ...about,
    writeId,
    outcome: status,
    answers: error && status === "refused" ? answersAfter(error, answers) : answers,
    detail: {
      ...placeInRun,
      ...tried,
      ...routeNote,
      ...detail,
      ...(error && { code: error.code, message: error.message }),
    },
    durationMs: performance.now() - started,
  });
}
