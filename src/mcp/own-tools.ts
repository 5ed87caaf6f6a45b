// Countersign's own MCP tools. Their descriptions are short, because a client sends them to its model with every
// request.

import { z } from "zod";
import { callInput } from "../actions/schemas.ts";
import { listStandings } from "../identity/organizations.ts";
import { actorOf } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, identifier } from "../platform/input.ts";
import { runCode, runCodeInStage, runCodeWithoutOrganization } from "../runs/code.ts";
import { mayCallIn } from "../runs/directory.ts";
import { buildGuide, guideInput } from "../runs/guide/guide.ts";
import { HOW_TO_WORK } from "../runs/guide/manuals.ts";
import { findRunOrgId } from "../runs/record.ts";
import { finishStage, startScript } from "../runs/scripts/run.ts";
import { createRunner } from "../runs/start.ts";
import { answerRun, recipientOf } from "./answers.ts";
import { followTools } from "./follow-tools.ts";
import { chooseOrganization, type Session } from "./organization.ts";
import { defineTool } from "./tool.ts";

const { organizationId } = guideInput.shape;
const ASK_FOR_ORG =
  "You are in several organizations, or in none. Give organizationId: organizations.list() in `run`, or guide, lists them.";

/**
 * The id of a run's organization, if the caller is a member of it. A non-member must not learn even that the run
 * exists.
 */
async function ownRunOrgId({ services: { store }, principal }: Session, runId: string) {
  const orgId = await findRunOrgId(store.db, runId);
  return (await listStandings(store.db, principal)).find(({ id, role }) => id === orgId && role)?.id;
}

/** Builds a runner in the requested organization, or else in the run's, or else in the caller's only one. */
async function createSessionRunner(session: Session, requested: string | undefined, runId?: string) {
  const { services, principal } = session;
  const runOrgId = runId && !requested && principal.kind !== "agent" ? await ownRunOrgId(session, runId) : undefined;
  const chosen = await chooseOrganization(session, requested ?? runOrgId);
  if (!chosen?.isMember) throw new CountersignError("not_offered", ASK_FOR_ORG, { question: "offered" });
  return createRunner(services, principal, chosen.id);
}

export const ownTools = new Map([
  defineTool(
    {
      name: "guide",
      description: "Read this first: your instructions and what you hold. Finds and explains operations.",
      input: guideInput,
      reads: true,
    },
    async (session, input) => {
      const { services, principal } = session;
      const chosen = await chooseOrganization(session, input.organizationId);
      const actor = chosen?.mayCall ? actorOf(principal) : undefined;
      if (chosen) return buildGuide(services, await services.snapshots.current(chosen.id), actor, input);
      const standings = await listStandings(services.store.db, principal);
      const organizations = standings.map((standing) => ({
        name: standing.name,
        role: standing.role,
        mayCall: mayCallIn(principal, standing),
      }));
      const next =
        "Give one of these as organizationId to guide and to run. For its operations as tools, connect to /mcp?org=NAME.";
      return { howToWork: HOW_TO_WORK, organizations, next };
    },
  ),
  defineTool(
    {
      name: "run",
      description:
        "Runs the body of an async TypeScript function: `return await api.finance.getInvoice({ id })`. Writes wait for a person.",
      input: z.strictObject({
        code: z.string(),
        organizationId,
        runId: id.optional().describe("From start_script, to hold its current stage's resources"),
      }),
    },
    async (session, { code, runId, organizationId: requested }) => {
      if (runId) {
        const runner = await createSessionRunner(session, requested, runId);
        const recipient = { ...recipientOf(session, runner.snapshot.orgId), isInStage: true };
        return answerRun(recipient, await runCodeInStage(runner, runId, code));
      }
      const { services, principal } = session;
      const chosen = await chooseOrganization(session, requested);
      if (chosen?.isMember) {
        const runner = await createRunner(services, principal, chosen.id);
        return answerRun(recipientOf(session, chosen.id), await runCode(runner, code));
      }
      const refusal = chosen ? "You are not a member of this organization, so you hold nothing in it." : ASK_FOR_ORG;
      const result = await runCodeWithoutOrganization(services, principal, code, refusal);
      return answerRun(recipientOf(session, undefined), result);
    },
  ),
  defineTool(
    {
      name: "start_script",
      description:
        "Starts your script. It runs until it ends, or until a stage needs you: then its status is `waiting`, and `stage` has your instructions.",
      input: z.strictObject({ input: callInput, script: identifier.optional(), organizationId }),
      forScripts: true,
    },
    async (session, { input, script, organizationId: requested }) => {
      const runner = await createSessionRunner(session, requested);
      return answerRun(recipientOf(session, runner.snapshot.orgId), await startScript(runner, script, input));
    },
  ),
  defineTool(
    {
      name: "finish_stage",
      description:
        "Ends the script's waiting stage with your output, and continues the script. You then no longer hold that stage's resources.",
      input: z.strictObject({
        runId: id,
        stage: identifier.optional().describe("The stage's name"),
        output: z.unknown().optional(),
        organizationId,
      }),
      forScripts: true,
    },
    async (session, input) => {
      const runner = await createSessionRunner(session, input.organizationId, input.runId);
      return answerRun(recipientOf(session, runner.snapshot.orgId), await finishStage(runner, input));
    },
  ),
  ...followTools,
]);
