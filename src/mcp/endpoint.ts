import { createMcpHandler, ProtocolError, Server } from "@modelcontextprotocol/server";
import type { JsonObject } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { CONNECT_PROMPT, getPrompt } from "./admin-tools.ts";
import { ADMIN_OPTIONS, SERVER_INFO, SERVER_OPTIONS } from "./identity.ts";
import type { Session } from "./organization.ts";
import { callTool, listTools } from "./session.ts";
import { declaresTasks, serveTasks } from "./task-methods.ts";
import { cancelTask, getTask, taskForAnswer } from "./tasks.ts";
import { toMcpResult } from "./tool.ts";

export interface McpEndpoint {
  /** `body` is already parsed, so that large integers keep their digits. */
  handle(request: Request, session: Session, body: unknown): Promise<Response>;
  close(): Promise<void>;
}

const asPublic = (error: unknown) => Promise.reject(error instanceof ProtocolError ? error : publicError(error));

async function answerCall(session: Session, name: string, input: JsonObject, mayBeTask: boolean) {
  const answer = await callTool(session, name, input);
  return (mayBeTask && (await taskForAnswer(session, name, answer))) || toMcpResult(answer);
}

/**
 * Creates the endpoint on the MCP SDK. It serves protocol revision 2026-07-28 and earlier, and keeps no state between
 * requests.
 */
export function createMcpEndpoint(): McpEndpoint {
  const sessions = new WeakMap<object, Session>();
  const handler = createMcpHandler(({ authInfo, era }) => {
    const session = authInfo && sessions.get(authInfo);
    if (!session) throw new Error("An MCP request arrived without its caller.");
    const server = new Server(SERVER_INFO, session.admin ? ADMIN_OPTIONS : SERVER_OPTIONS);
    // The SDK may begin its response, or lose its client, before the work has ended.
    const { track } = session.services.requests;
    server.setRequestHandler("tools/list", async () => ({ tools: await track(listTools(session)).catch(asPublic) }));
    const hasTasks = era === "modern" && !session.admin;
    server.setRequestHandler("tools/call", ({ params: { name, arguments: input = {} } }, { mcpReq }) =>
      track(answerCall(session, name, input, hasTasks && declaresTasks(mcpReq.envelope))),
    );
    if (hasTasks)
      serveTasks(server, {
        get: (taskId) => track(getTask(session, taskId)).catch(asPublic),
        cancel: (taskId) => track(cancelTask(session, taskId)).catch(asPublic),
      });
    if (!session.admin) return server;
    server.registerCapabilities({ prompts: {} });
    server.setRequestHandler("prompts/list", () => ({ prompts: [CONNECT_PROMPT] }));
    server.setRequestHandler("prompts/get", ({ params }) => getPrompt(params.name, params.arguments?.need));
    return server;
  });

  return {
    handle(request, session, parsedBody) {
      const { tokenId, scope } = session.principal;
      const authInfo = { token: tokenId, clientId: tokenId, scopes: [scope] };
      sessions.set(authInfo, session);
      return handler.fetch(request, { authInfo, parsedBody });
    },
    close: () => handler.close(),
  };
}
