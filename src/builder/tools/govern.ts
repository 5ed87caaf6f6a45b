import { z } from "zod";
import { referenceSchema } from "../../catalog/grants.ts";
import { classSchema } from "../../kinds/definition.ts";
import { invalidField } from "../../platform/errors.ts";
import { slug, text } from "../../platform/input.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { ended } from "../outcome.ts";
import { splitReference, type ToolContext } from "../tool-context.ts";

function required<Value>(value: Value | undefined, path: string): Value {
  if (value === undefined) throw invalidField(path, "is required for this verb");
  return value;
}

/** A check can end well although it called nothing, or although its reads failed. */
function describeCheck({ checked }: { checked: { operation: string; error?: string | undefined }[] }) {
  const failed = checked.filter(({ error }) => error !== undefined).length;
  if (checked.length === 0) return { ...ended("skipped", "There was no read to probe, so no call was made."), checked };
  return { ...(failed > 0 && ended("failed", `${failed} of ${checked.length} probes did not work.`)), checked };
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

export const orgAdmin = modelTool({
  name: "org_admin",
  description:
    "Reads and manages an organization. list_operations and disable_connection take `connection`. list_verdicts tells what is unusable, why, and its repair; check_now probes the systems. get_response_samples tells whether responses are kept, and with `operation` gives its shape and recent responses. set_response_samples takes `enabled`.",
  input: z.strictObject({
    verb: z.enum(VERBS),
    connection: slug.optional(),
    operation: referenceSchema.optional().describe("Such as finance.getInvoice"),
    enabled: z.boolean().optional(),
    search: text(200).optional(),
    cursor: text(300).optional(),
  }),
  title: ({ verb, connection, operation }) =>
    [verb.charAt(0).toUpperCase() + verb.slice(1).replaceAll("_", " "), operation ?? connection]
      .filter(Boolean)
      .join(": "),
  async call({ client, org }: ToolContext, { verb, connection, operation, enabled, search, cursor }) {
    const verbs: Record<typeof verb, () => Promise<object>> = {
      list_connections: () => client.connections.list({ org, cursor }),
      list_operations: () =>
        client.operations.list({ org, connection: required(connection, "connection"), search, cursor }),
      disable_connection: () => client.connections.disable({ org, connection: required(connection, "connection") }),
      list_verdicts: () => client.monitor.resources({ org, cursor }),
      list_breaks: () => client.monitor.breaks({ org, cursor }),
      check_now: () => client.monitor.check({ org, connection }).then(describeCheck),
      get_response_samples: () =>
        operation
          ? client.operations.responses({ org, ...splitReference(operation) })
          : client.operations.keeping({ org }),
      set_response_samples: () => client.operations.setKeeping({ org, enabled: required(enabled, "enabled") }),
      read_log: () => client.log.list({ org, search, cursor }),
    };
    return { ...(await verbs[verb]()) };
  },
});

export const governTool = modelTool({
  name: "govern_tool",
  description:
    "Shows one operation, and tightens it: raises its class, marks it as money, makes its body check strict, revokes or blocks it, or erases its recent responses. Loosening needs a person in the console.",
  input: z.strictObject({
    operation: referenceSchema.describe("Such as finance.getInvoice"),
    class: classSchema.optional(),
    money: z.boolean().optional(),
    bodyCheck: z.literal("strict").optional(),
    state: z.enum(["revoked", "blocked"]).optional(),
    eraseOutputSamples: z.boolean().optional(),
  }),
  title: ({ operation, ...changes }) =>
    [
      `${Object.keys(changes).length > 0 ? "Govern" : "Look at"} ${operation}`,
      ...Object.entries(changes).map((change) => change.join(" ")),
    ].join(", "),
  async call(
    { client, org }: ToolContext,
    { operation, class: operationClass, money, bodyCheck, state, eraseOutputSamples },
  ) {
    const target = { org, ...splitReference(operation) };
    // Classify first. It is the only step that can be refused for needing a person, and a refusal should change
    // nothing.
    if (operationClass !== undefined || money !== undefined || bodyCheck)
      await client.operations.classify({ ...target, class: operationClass, money, bodyCheck });
    if (state) await client.operations[state === "revoked" ? "revoke" : "block"](target);
    if (eraseOutputSamples) await client.operations.eraseResponses(target);
    return client.operations.get(target);
  },
});
