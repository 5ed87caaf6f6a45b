// The wire side of the MCP tasks extension, which /mcp and the stdio bridge share. The SDK's own extension needs its
// high-level server, and creates a task before the tool has run.
import {
  CLIENT_CAPABILITIES_META_KEY,
  MissingRequiredClientCapabilityError,
  type Server,
} from "@modelcontextprotocol/server";
import type { DetailedTask, TASKS_EXTENSION_ID } from "@modelcontextprotocol/server/ext/tasks";
import { z } from "zod";
import { asObject, isObject } from "../platform/json.ts";

const EXTENSION: typeof TASKS_EXTENSION_ID = "io.modelcontextprotocol/tasks";
const CAPABILITY = { extensions: { [EXTENSION]: {} } };

export const hasTasks = (capabilities: unknown): boolean =>
  isObject(asObject(asObject(capabilities).extensions)[EXTENSION]);

/** Whether a request's `_meta` declares the extension. A client declares it anew with each request. */
export const declaresTasks = (meta: unknown): boolean => hasTasks(asObject(meta)[CLIENT_CAPABILITIES_META_KEY]);

/** Each of these throws if the caller has no such task. */
export interface Tasks {
  get(taskId: string): Promise<DetailedTask>;
  cancel(taskId: string): Promise<void>;
}

const params = z.looseObject({ taskId: z.string() });

/** Advertises the extension and answers its methods. It exists only in revision 2026-07-28 and later. */
export function serveTasks(server: Server, tasks: Tasks): void {
  function serve(method: string, answer: (taskId: string) => Promise<object>) {
    server.setRequestHandler(method, { params }, async ({ taskId }, { mcpReq }) => {
      if (!declaresTasks(mcpReq.envelope))
        throw new MissingRequiredClientCapabilityError({ requiredCapabilities: CAPABILITY });
      return { ...(await answer(taskId)), resultType: "complete" };
    });
  }
  server.registerCapabilities(CAPABILITY);
  serve("tasks/get", tasks.get);
  // No task asks its client for input, since people approve in the console. So every response is ignored.
  serve("tasks/update", (taskId) => tasks.get(taskId).then(() => ({})));
  serve("tasks/cancel", (taskId) => tasks.cancel(taskId).then(() => ({})));
}
