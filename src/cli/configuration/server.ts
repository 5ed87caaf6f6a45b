import { z } from "zod";
import { listOf } from "../../actions/schemas.ts";
import { exportSchema } from "../../configuration/schema.ts";
import { operationSchema } from "../../connections/operations/view.ts";
import { CountersignError, type ErrorCode, statusByCode } from "../../platform/errors.ts";
import { asObject } from "../../platform/json.ts";
import type { ClientOptions } from "../options.ts";
import { findOnlyOrganization, send } from "../request.ts";

export type ServerOperation = z.infer<typeof operationSchema>;

const isCode = (code: unknown): code is ErrorCode => Object.hasOwn(statusByCode, String(code));

/** Returns a client for one organization of a running server. It throws the server's refusals with their own codes. */
export async function connectToOrganization({ url, org }: ClientOptions) {
  const base = `/orgs/${encodeURIComponent(org ?? (await findOnlyOrganization(url)))}`;

  async function ask(method: string, path: string, body?: object) {
    const { ok, answer } = await send(url, method, base + path, body);
    if (ok) return answer;
    const { code, message, data } = answer;
    throw new CountersignError(isCode(code) ? code : "internal", String(message), asObject(data));
  }

  async function get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema>> {
    const { data, success } = schema.safeParse(await ask("GET", path));
    if (success) return data;
    const advice = "Check --url, and that this command has the server's version.";
    throw new CountersignError("invalid_input", `${url.origin} did not answer as expected. ${advice}`);
  }

  return {
    ask,
    get,
    exported: () => get("/configuration", exportSchema),
    /** Loads all of a connection's operations, candidates included, by name. */
    async listOperations(connection: string): Promise<Map<string, ServerOperation>> {
      const all = new Map<string, ServerOperation>();
      for (let cursor: string | null = ""; cursor !== null; ) {
        const query: string = `limit=1000${cursor && `&cursor=${encodeURIComponent(cursor)}`}`;
        const page = await get(`/connections/${connection}/operations?${query}`, listOf(operationSchema));
        for (const operation of page.items) all.set(operation.name, operation);
        cursor = page.nextCursor;
      }
      return all;
    },
    needsSignIn: async (connection: string) =>
      (await get(`/connections/${connection}`, z.object({ health: z.string() }))).health === "needs_sign_in",
  };
}

export type Server = Awaited<ReturnType<typeof connectToOrganization>>;
