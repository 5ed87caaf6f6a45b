// The tools with which a caller follows a write or a run. The token and its role are checked again after a wait.

import { z } from "zod";
import { unauthenticated } from "../actions/action.ts";
import { waitEnd, waitSecondsSchema } from "../actions/long-poll.ts";
import { isOwnRun } from "../actions/runs/scope.ts";
import { scopeOf, viewWrite } from "../actions/writes/view.ts";
import { listStandings } from "../identity/organizations.ts";
import { requireUnpaused } from "../identity/pause.ts";
import { may } from "../identity/roles.ts";
import { isTokenActive } from "../identity/tokens.ts";
import { id } from "../platform/input.ts";
import { fitAnswer, roomForDetails } from "../runs/answers/fit.ts";
import { originOfReceipt } from "../runs/answers/write.ts";
import { writeInFull } from "../runs/answers/write-in-full.ts";
import { currentResult } from "../runs/follow.ts";
import { getVisibleRun, noSuchRun, withWaits } from "../runs/inspect.ts";
import { findRun, findRunOrgId } from "../runs/record.ts";
import { sourceOfWrite } from "../runs/results/provenance.ts";
import { createRunner } from "../runs/start.ts";
import { findWrite, getWrite, noSuchWrite, waitForOutcome } from "../writes/index.ts";
import { answerRun, recipientOf } from "./answers.ts";
import type { Session } from "./organization.ts";
import { waitForRun } from "./run-wait.ts";
import { defineTool } from "./tool.ts";

const ERASED = "The run ended long ago, or its result was erased. Its output and logs are no longer kept.";

async function requireActiveToken({ services, principal }: Session): Promise<void> {
  if (!(await isTokenActive(services.store.db, principal.tokenId))) throw unauthenticated(true);
}

/** Finds the write's organization among those in which the caller may see writes. */
async function contextOfWrite({ services, principal }: Session, writeId: string) {
  for (const org of await listStandings(services.store.db, principal)) {
    const allowed = principal.kind === "agent" || may(org.role, "decide");
    if (allowed && (await findWrite(services.store.db, { orgId: org.id }, writeId))) {
      requireUnpaused(principal, org);
      return { services, principal, org };
    }
  }
  throw noSuchWrite(writeId);
}

/** Shows all of a write, except for its files' bytes. A large output, input or request is kept. */
async function answerWrite(session: Session, writeId: string) {
  const context = await contextOfWrite(session, writeId);
  const view = await viewWrite(context, writeId);
  const source = sourceOfWrite(await getWrite(session.services.store.db, scopeOf(context), writeId));
  const recipient = recipientOf(session, context.org.id);
  return fitAnswer(recipient, originOfReceipt(view, [source]), writeInFull(view), {
    otherBytes: roomForDetails(recipient),
  });
}

/** Finds a run whose contents the token may see. Another caller's run is not told from one that does not exist. */
export async function findOwnRun({ services, principal }: Session, runId: string) {
  const { db } = services.store;
  const orgId = await findRunOrgId(db, runId);
  const org = (await listStandings(db, principal)).find((standing) => standing.id === orgId);
  const run = org && (await findRun(db, { orgId: org.id }, runId));
  if (!org || !run || !isOwnRun({ services, principal, org }, run)) return undefined;
  requireUnpaused(principal, org);
  return { context: { services, principal, org }, run: await withWaits(db, await getVisibleRun(services, run, runId)) };
}

async function getOwnRun(session: Session, runId: string) {
  const found = await findOwnRun(session, runId);
  if (!found) throw noSuchRun(runId);
  return found.run;
}

export const followTools = [
  defineTool(
    {
      name: "get_write",
      description: "Shows a write in full, with its outcome.",
      input: z.strictObject({
        writeId: id,
        waitSeconds: waitSecondsSchema.optional().describe("Waits for its outcome"),
      }),
      reads: true,
    },
    async (session, { writeId, waitSeconds }) => {
      if (waitSeconds) {
        const scope = scopeOf(await contextOfWrite(session, writeId));
        await waitForOutcome(session.services.store.db, scope, writeId, waitEnd(session, waitSeconds));
        await requireActiveToken(session);
      }
      return answerWrite(session, writeId);
    },
  ),
  defineTool(
    {
      name: "get_run",
      description: "Shows a run now, with each write's status.",
      input: z.strictObject({
        runId: id,
        waitSeconds: waitSecondsSchema.optional().describe("Waits for it and all its writes"),
      }),
      reads: true,
    },
    async (session, { runId, waitSeconds }) => {
      const { services, principal } = session;
      if (waitSeconds) {
        await waitForRun(services, await getOwnRun(session, runId), waitEnd(session, waitSeconds));
        await requireActiveToken(session);
      }
      const run = await getOwnRun(session, runId);
      const result = await currentResult(await createRunner(services, principal, run.orgId), run);
      const answer = await answerRun(recipientOf(session, run.orgId), result, run);
      return run.sealed === null && run.deadline === null ? { ...answer, next: ERASED } : answer;
    },
  ),
];
