// Decides who sees which metrics. The server's operator sees all of them. A member's token sees only those of the
// organizations that the member may audit.

import type { Services } from "../actions/services.ts";
import { listStandings } from "../identity/organizations.ts";
import { pauseRefusal } from "../identity/pause.ts";
import { may } from "../identity/roles.ts";
import { authenticateToken } from "../identity/tokens.ts";
import { isLoopbackHost } from "../platform/egress/addresses.ts";
import { CountersignError } from "../platform/errors.ts";
import { hashSecret } from "../platform/ids.ts";
import type { Db } from "../platform/store/store.ts";
import { type HttpContext, readBearerToken } from "./request.ts";

const TOKEN_ADVICE =
  "As the bearer token, send an Admin's or Auditor's token of scope admin, or the server's COUNTERSIGN_METRICS_TOKEN.";

async function auditableOrganizations(db: Db, token: string | undefined) {
  const principal = token === undefined ? undefined : await authenticateToken(db, token);
  if (!principal) throw new CountersignError("unauthenticated", `Metrics need a valid token. ${TOKEN_ADVICE}`);
  const standings = principal.scope === "admin" ? await listStandings(db, principal) : [];
  const audited = standings.filter((standing) => may(standing.role, "audit") && !pauseRefusal(principal, standing));
  if (audited.length === 0) throw new CountersignError("forbidden", `This token may not read metrics. ${TOKEN_ADVICE}`);
  return audited;
}

export const metricsRoute = (services: Services, operatorToken: string | undefined) => async (http: HttpContext) => {
  const token = readBearerToken(http);
  // Compare hashes, so that the time taken reveals nothing about the token.
  const isOperator =
    token === undefined
      ? isLoopbackHost(new URL(services.publicUrl).hostname)
      : operatorToken !== undefined && hashSecret(token) === hashSecret(operatorToken);
  const only = isOperator ? undefined : await auditableOrganizations(services.store.db, token);
  return (await import("../monitor/metrics.ts")).renderMetrics(services, only);
};
