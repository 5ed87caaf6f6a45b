// The tools of /mcp/admin. Each calls the same actions as the HTTP API, so a token can do here exactly what it can there.
import { createRouterClient } from "@orpc/server";
import { z } from "zod";
import { actions } from "../actions/actions.ts";
import { ownError } from "../actions/errors.ts";
import { referenceSchema } from "../actions/schemas.ts";
import { classSchema } from "../connectors/connector.ts";
import { listStandings } from "../identity/organizations.ts";
import { invalidInput } from "../platform/errors.ts";
import { id, slug, text } from "../platform/input.ts";
import type { Session } from "./organization.ts";
import { defineTool } from "./tool.ts";

const organizationId = id.optional().describe("An organization's name. Leave it out if you are an Admin of only one.");

async function clientIn({ gate, principal }: Session, named: string | undefined) {
  const standings = named ? [] : await listStandings(gate.store.db, principal);
  const only = [standings.filter(({ role }) => role === "admin"), standings.filter(({ role }) => role)].find(
    ({ length }) => length === 1,
  );
  const org = named ?? only?.[0]?.id;
  if (!org)
    throw invalidInput([
      { path: "organizationId", message: `is required: ${standings.map(({ name }) => name).join(", ")}` },
    ]);
  const client = createRouterClient(actions, {
    context: { gate, principal, bearer: true },
    interceptors: [({ next }) => next().catch((error) => Promise.reject(ownError(error)))],
  });
  return { client, org };
}

function needed<Value>(value: Value | undefined, path: string): Value {
  if (value === undefined) throw invalidInput([{ path, message: "is required for this verb" }]);
  return value;
}

function partsOf(reference: string) {
  const [connection = "", operation = ""] = reference.split(".");
  return { connection, operation };
}

const VERBS = [
  "list_connections",
  "list_operations",
  "disable_connection",
  "list_verdicts",
  "list_breaks",
  "check_now",
  "get_response_samples",
  "set_response_samples",
  "read_log",
] as const;

export const adminTools = new Map([
  defineTool(
    {
      name: "org_admin",
      description:
        "Reads and looks after an organization. list_operations and disable_connection take `connection`. list_verdicts tells what is unusable, why, and its repair; check_now probes the systems. get_response_samples tells whether responses are kept, and with `operation` gives its shape and recent responses. set_response_samples takes `enabled`.",
      input: z.strictObject({
        organizationId,
        verb: z.enum(VERBS),
        connection: slug.optional(),
        operation: referenceSchema.optional().describe("Such as finance.getInvoice"),
        enabled: z.boolean().optional(),
        search: text(200).optional(),
        cursor: text(300).optional(),
      }),
    },
    async (session, { verb, connection, operation, enabled, search, cursor, ...input }) => {
      const { client, org } = await clientIn(session, input.organizationId);
      const verbs: Record<typeof verb, () => Promise<object>> = {
        list_connections: () => client.connections.list({ org, cursor }),
        list_operations: () =>
          client.operations.list({ org, connection: needed(connection, "connection"), search, cursor }),
        disable_connection: () => client.connections.disable({ org, connection: needed(connection, "connection") }),
        list_verdicts: () => client.monitor.resources({ org, cursor }),
        list_breaks: () => client.monitor.breaks({ org, cursor }),
        check_now: () => client.monitor.check({ org, connection }),
        get_response_samples: () =>
          operation ? client.operations.responses({ org, ...partsOf(operation) }) : client.operations.keeping({ org }),
        set_response_samples: () => client.operations.setKeeping({ org, enabled: needed(enabled, "enabled") }),
        read_log: () => client.log.list({ org, search, cursor }),
      };
      return { ...(await verbs[verb]()) };
    },
  ),
  defineTool(
    {
      name: "govern_tool",
      description:
        "Shows one operation, and tightens it: raises its class, marks it as money, revokes or blocks it, or erases its recent responses. Loosening needs a person in the console.",
      input: z.strictObject({
        organizationId,
        operation: referenceSchema.describe("Such as finance.getInvoice"),
        class: classSchema.optional(),
        money: z.boolean().optional(),
        state: z.enum(["revoked", "blocked"]).optional(),
        eraseOutputSamples: z.boolean().optional(),
      }),
    },
    async (session, { operation, class: operationClass, money, state, eraseOutputSamples, ...input }) => {
      const { client, org } = await clientIn(session, input.organizationId);
      const named = { org, ...partsOf(operation) };
      // First, because it alone can be refused for needing a person, and then nothing has been done.
      if (operationClass !== undefined || money !== undefined)
        await client.operations.classify({ ...named, class: operationClass, money });
      if (state) await client.operations[state === "revoked" ? "revoke" : "block"](named);
      if (eraseOutputSamples) await client.operations.eraseResponses(named);
      return client.operations.get(named);
    },
  ),
]);
