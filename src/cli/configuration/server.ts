import { z } from "zod";
import { exportSchema } from "../../actions/configuration/schema.ts";
import { operationSchema } from "../../actions/operations/view.ts";
import { listOf } from "../../actions/schemas.ts";
import { CountersignError, type ErrorCode, statusByCode } from "../../platform/errors.ts";
import { asObject } from "../../platform/json.ts";
import { send, soleOrganization } from "../client.ts";
import type { ClientOptions } from "../options.ts";

export type ServerOperation = z.infer<typeof operationSchema>;

const isCode = (code: unknown): code is ErrorCode => Object.hasOwn(statusByCode, String(code));

/** One organization of a running server. A refusal is thrown as the server gave it. */
export async function organizationAt({ url, org }: ClientOptions) {
  const base = `/orgs/${encodeURIComponent(org ?? (await soleOrganization(url)))}`;

  async function ask(method: string, path: string, body?: object) {
    const { ok, answer } = await send(url, method, base + path, body);
    if (ok) return answer;
    const { code, message, data } = answer;
    throw new CountersignError(isCode(code) ? code : "internal", String(message), asObject(data));
  }

  async function get<Schema extends z.ZodType>(path: string, schema: Schema): Promise<z.infer<Schema>> {
    const { data, success } = schema.safeParse(await ask("GET", path));
    if (success) return data;
    const advice = "Check --url, and that this command is of the server's release.";
    throw new CountersignError("invalid_input", `${url.origin} did not answer as expected. ${advice}`);
  }

  return {
    ask,
    get,
    exported: () => get("/configuration", exportSchema),
    /** Candidates too, by name. */
    async operationsOf(connection: string): Promise<Map<string, ServerOperation>> {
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

export type Server = Awaited<ReturnType<typeof organizationAt>>;
