// The tools that Countersign has of its own. Their descriptions are short, because every client reads them on every turn.

import { z } from "zod";
import { callInput } from "../actions/schemas.ts";
import { viewWrite } from "../actions/writes/view.ts";
import { listStandings } from "../identity/organizations.ts";
import { requireUnpaused } from "../identity/pause.ts";
import { actorOf } from "../identity/principal.ts";
import { may } from "../identity/roles.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, identifier } from "../platform/input.ts";
import { runCode, runCodeInStage, runCodeOutside } from "../runs/code.ts";
import { mayCallIn } from "../runs/directory.ts";
import { guideInput, guideTo } from "../runs/guide/guide.ts";
import { HOW_TO_WORK } from "../runs/guide/manuals.ts";
import { orgOfRun } from "../runs/record.ts";
import { finishStage, startScript } from "../runs/scripts/run.ts";
import { runnerFor } from "../runs/start.ts";
import { findWrite, noSuchWrite } from "../writes/store/queries.ts";
import { chosenOrganization, type Session } from "./organization.ts";
import { defineTool } from "./tool.ts";

const { organizationId } = guideInput.shape;
const NAME_ONE =
  "You are in several organizations, or in none. Give organizationId: organizations.list() in `run`, or guide, lists them.";

/** A run in an organization that the caller is not a member of gives nothing away, not even that it exists. */
async function ownOrganizationOf(
  { services: { store }, principal }: Session,
  runId: string,
): Promise<string | undefined> {
  const orgId = await orgOfRun(store.db, runId);
  return (await listStandings(store.db, principal)).find(({ id, role }) => id === orgId && role)?.id;
}

async function runnerIn(session: Session, named: string | undefined, runId?: string) {
  const { services, principal } = session;
  const ofRun = runId && !named && principal.kind !== "agent" ? await ownOrganizationOf(session, runId) : undefined;
  const chosen = await chosenOrganization(session, named ?? ofRun);
  if (!chosen?.isMember) throw new CountersignError("not_offered", NAME_ONE, { question: "offered" });
  return runnerFor(services, principal, chosen.id);
}

export const ownTools = new Map([
  defineTool(
    {
      name: "guide",
      description:
        "Read this first: how to work here, the organization's AGENTS.md, your instructions and what you hold. It also searches your operations and gives their TypeScript signatures.",
      input: guideInput,
      reads: true,
    },
    async (session, input) => {
      const { services, principal } = session;
      const chosen = await chosenOrganization(session, input.organizationId);
      if (chosen)
        return guideTo(
          services,
          await services.snapshots.current(chosen.id),
          chosen.mayCall ? actorOf(principal) : undefined,
          input,
        );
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
        'Runs the body of an async TypeScript function that calls your operations, such as `return await api.finance.getInvoice({ id: "INV-1" })`. Reads return their output. Writes are held for a person, and listed in `writes`.',
      input: z.strictObject({
        code: z.string(),
        organizationId,
        runId: id.optional().describe("From start_script, to hold its current stage's resources"),
      }),
    },
    async (session, { code, runId, organizationId: named }) => {
      if (runId) return runCodeInStage(await runnerIn(session, named, runId), runId, code);
      const { services, principal } = session;
      const chosen = await chosenOrganization(session, named);
      if (chosen?.isMember) return runCode(await runnerFor(services, principal, chosen.id), code);
      return runCodeOutside(
        services,
        principal,
        code,
        chosen ? "You are not a member of this organization, so you hold nothing in it." : NAME_ONE,
      );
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
    async (session, { input, script, organizationId: named }) =>
      startScript(await runnerIn(session, named), script, input),
  ),
  defineTool(
    {
      name: "finish_stage",
      description:
        "Ends the stage that a script waits at, with your output for it, and goes on. You then no longer hold that stage's resources.",
      input: z.strictObject({
        runId: id,
        stage: identifier.optional().describe("Its name"),
        output: z.unknown().optional(),
        organizationId,
      }),
      forScripts: true,
    },
    async (session, input) => finishStage(await runnerIn(session, input.organizationId, input.runId), input),
  ),
  defineTool(
    {
      name: "get_write",
      description:
        "What became of a write: whether it still waits, was refused and why, or was sent and with what answer.",
      input: z.strictObject({ writeId: id }),
      reads: true,
    },
    async ({ services, principal }, { writeId }) => {
      for (const org of await listStandings(services.store.db, principal)) {
        const allowed = principal.kind === "agent" || may(org.role, "decide");
        if (allowed && (await findWrite(services.store.db, { orgId: org.id }, writeId))) {
          requireUnpaused(principal, org);
          return viewWrite({ services, principal, org }, writeId);
        }
      }
      throw noSuchWrite(writeId);
    },
  ),
]);
