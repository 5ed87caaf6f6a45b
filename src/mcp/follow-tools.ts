// The tools with which a caller follows a write or a run. The token and its role are checked again after a wait.

import { z } from "zod";
import { unauthenticated } from "../actions/action.ts";
import { waitEnd, waitSecondsSchema } from "../actions/long-poll.ts";
import { scopeOf, viewWrite } from "../actions/writes/view.ts";
import { listStandings } from "../identity/organizations.ts";
import { requireUnpaused } from "../identity/pause.ts";
import { may } from "../identity/roles.ts";
import { isTokenActive } from "../identity/tokens.ts";
import { id } from "../platform/input.ts";
import { findWrite, noSuchWrite, waitForOutcome } from "../writes/index.ts";
import type { Session } from "./organization.ts";
import { defineTool } from "./tool.ts";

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

export const followTools = [
  defineTool(
    {
      name: "get_write",
      description: "Shows a write's status: still waiting, refused (with the reason), or sent (with the answer).",
      input: z.strictObject({
        writeId: id,
        waitSeconds: waitSecondsSchema.optional().describe("Waits up to this long for its outcome"),
      }),
      reads: true,
    },
    async (session, { writeId, waitSeconds }) => {
      if (waitSeconds) {
        const scope = scopeOf(await contextOfWrite(session, writeId));
        await waitForOutcome(session.services.store.db, scope, writeId, waitEnd(session, waitSeconds));
        await requireActiveToken(session);
      }
      return viewWrite(await contextOfWrite(session, writeId), writeId);
    },
  ),
];
