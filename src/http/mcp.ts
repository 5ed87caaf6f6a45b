import { unauthenticated } from "../actions/action.ts";
import type { Gate } from "../gate/gate.ts";
import { standingIn } from "../identity/organizations.ts";
import { authenticateToken } from "../identity/tokens.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";
import { CountersignError } from "../platform/errors.ts";
import { id, parseInput } from "../platform/input.ts";
import { bearerOf, type HttpContext, jsonBodyOf } from "./request.ts";

const PARSE_ERROR = -32700;

/** Takes tokens only: a cookie never reaches a tool. */
export const mcpRoute = (gate: Gate, endpoint: McpEndpoint) => async (http: HttpContext) => {
  const token = bearerOf(http);
  const principal = token === undefined ? undefined : await authenticateToken(gate.store.db, token);
  if (!principal) {
    const challenge = token === undefined ? "Bearer" : 'Bearer error="invalid_token"';
    return http.json(unauthenticated(token !== undefined).toJSON(), 401, { "www-authenticate": challenge });
  }
  let body: unknown;
  try {
    body = await jsonBodyOf(http, gate.limits.requestMb, gate.limits.jsonDepth);
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    return http.json(
      { jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message: error.message, data: { code: error.code } } },
      error.status,
    );
  }
  // `?org=` narrows a member token to one organization, as if it had been issued for that one.
  const org = http.req.query("org");
  if (org) principal.orgId = (await standingIn(gate.store.db, principal, parseInput(id, org))).id;
  return endpoint.handle(http.req.raw, { gate, principal }, body ?? null);
};
