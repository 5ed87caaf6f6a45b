import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { unauthenticated } from "../actions/action.ts";
import type { Services } from "../actions/services.ts";
import { getStanding } from "../identity/organizations.ts";
import { authenticateToken } from "../identity/tokens.ts";
import type { McpEndpoint } from "../mcp/endpoint.ts";
import { answerPlainCall } from "../mcp/plain-call.ts";
import { parseMaxResultKb } from "../mcp/result-size.ts";
import { CountersignError, invalidField } from "../platform/errors.ts";
import { id, parseInput } from "../platform/input.ts";
import { openRequestAccount, sendLargeJson } from "./budget.ts";
import { challengeHeader } from "./oauth.ts";
import { checkOrigin } from "./origin.ts";
import { type HttpContext, isDisconnected, parseJsonBody, readBearerToken, readBody } from "./request.ts";

const PARSE_ERROR = -32700;

/** Handles /mcp and /mcp/admin. It accepts only tokens, so a cookie can never call a tool. */
export const mcpRoute = (services: Services, endpoint: McpEndpoint, origins: string[]) => async (http: HttpContext) => {
  checkOrigin(http, origins);
  // Read the body before checking the token, so that a slow request cannot outlive the token's revocation.
  const bytes = await readBody(http, services.limits.requestMb);
  const token = readBearerToken(http);
  const admin = http.req.path === "/mcp/admin";
  const resource = admin ? "/mcp/admin" : "/mcp";
  const principal = token === undefined ? undefined : await authenticateToken(services.store.db, token, resource);
  if (!principal) {
    const error = token === undefined ? undefined : "invalid_token";
    const challenge = challengeHeader(http, services.publicUrl, resource, error);
    return http.json(unauthenticated(token !== undefined).toJSON(), 401, challenge);
  }
  if (admin && principal.scope !== "admin") {
    const refusal = new CountersignError(
      "forbidden",
      "/mcp/admin needs a member token of scope admin. Issue one under Settings.",
    );
    return http.json(refusal.toJSON(), 403, challengeHeader(http, services.publicUrl, resource, "insufficient_scope"));
  }
  let body: unknown;
  try {
    body = parseJsonBody(bytes, services.limits.jsonDepth);
  } catch (error) {
    if (!(error instanceof CountersignError)) throw error;
    const parseError = { code: PARSE_ERROR, message: error.message, data: { code: error.code } };
    return http.json({ jsonrpc: "2.0", id: null, error: parseError }, error.status);
  }
  // `?org=` narrows a member token to one organization, as if it had been issued for that one.
  const org = http.req.query("org");
  if (org) principal.orgId = (await getStanding(services.store.db, principal, parseInput(id, org))).id;
  const size = http.req.query("maxResultKb");
  if (admin && size !== undefined)
    throw invalidField("maxResultKb", "applies only to /mcp. Remove it from this address");
  const maxResultKb = size === undefined ? services.limits.modelResultKb : parseMaxResultKb(size);
  const budgetAccount = openRequestAccount(services, http.env);
  const session = { services, principal, admin, maxResultKb, budgetAccount, hasClientLeft: () => isDisconnected(http) };
  const answer = http.req.method === "POST" && (await answerPlainCall(session, http.env.incoming.headers, body));
  if (!answer) return endpoint.handle(http.req.raw, session, body ?? null);
  if (typeof answer !== "string") return sendLargeJson(http.env, answer);
  const head = { "content-type": "application/json", "content-length": Buffer.byteLength(answer) };
  http.env.outgoing.writeHead(200, head).end(answer);
  return RESPONSE_ALREADY_SENT;
};
