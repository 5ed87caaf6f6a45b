// Who sees which metrics: whoever runs the server sees all, and a member's token only the organizations that it may audit.

import type { Services } from "../actions/services.ts";
import { listStandings } from "../identity/organizations.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { may } from "../identity/roles.ts";
import { authenticateToken } from "../identity/tokens.ts";
import { allOrganizations } from "../monitor/follow.ts";
import { isLoopbackHost } from "../platform/egress/addresses.ts";
import { CountersignError } from "../platform/errors.ts";
import { hashSecret } from "../platform/ids.ts";
import { bearerOf, type HttpContext } from "./request.ts";

const NEEDED =
  "Send as Authorization: Bearer an Admin's or Auditor's token of scope admin, or the server's COUNTERSIGN_METRICS_TOKEN.";

async function auditedBy({ store: { db } }: Services, token: string | undefined) {
  const principal = token === undefined ? undefined : await authenticateToken(db, token);
  if (!principal) throw new CountersignError("unauthenticated", `Metrics need a valid token. ${NEEDED}`);
  const standings = principal.scope === "admin" ? await listStandings(db, principal) : [];
  const audited = standings.filter((standing) => may(standing.role, "audit") && !pauseRefusal(principal, standing));
  if (audited.length === 0) throw new CountersignError("forbidden", `This token may not read metrics. ${NEEDED}`);
  return audited;
}

export const metricsRoute = (services: Services, operatorToken: string | undefined) => async (context: HttpContext) => {
  const token = bearerOf(context);
  // Hashes are compared, so that the time taken says nothing of the token.
  const isOperator =
    token === undefined
      ? isLoopbackHost(new URL(services.publicUrl).hostname)
      : operatorToken !== undefined && hashSecret(token) === hashSecret(operatorToken);
  const organizations = await (isOperator ? allOrganizations(services.store.db) : auditedBy(services, token));
  return (await import("../monitor/metrics.ts")).renderMetrics(services, organizations, isOperator);
};
