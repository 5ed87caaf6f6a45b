import { z } from "zod";
import { invalidField } from "../../platform/errors.ts";
import { text } from "../../platform/input.ts";
import { toPage } from "../../platform/store/page.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { splitReference, type ToolContext, unlessNotFound } from "../tool-context.ts";
import { searchOperations } from "./search-operations.ts";

const PAGE_SIZE = 50;
const LAST_TIMELINE_ENTRIES = 30;

/** Summarizes the organization's connections and resources, and lists the resources that are unusable. */
export async function overview({ client, org }: ToolContext) {
  const page = { org, limit: 200 };
  const connections = (await client.connections.list(page)).items;
  const verdicts = (await client.monitor.resources(page)).items;
  return {
    connections: connections.map(
      ({ name, kind, address, credential, health, status, statusReason, disabled, enabledCount, operationCount }) => ({
        ...{ name, kind, address, health, status, enabledCount, operationCount },
        statusReason: statusReason ?? undefined,
        credential: credential?.type ?? "none",
        disabled: disabled || undefined,
      }),
    ),
    agents: (await client.agents.list(page)).items,
    functions: (await client.functions.list(page)).items,
    scripts: (await client.scripts.list(page)).items,
    unusable: verdicts.filter(({ status }) => status !== "usable").map(({ chain: _chain, ...verdict }) => verdict),
  };
}

async function readPage(context: ToolContext, connection: string, search?: string, cursor?: string) {
  const { client, org } = context;
  if (!search)
    return { ...(await client.operations.list({ org, connection, cursor, limit: PAGE_SIZE })), isLiteral: true };
  const { found, isLiteral } = await searchOperations(context, connection, search);
  const rest = found.slice(found.findIndex(({ name }) => name === cursor) + 1);
  return { ...toPage(rest, PAGE_SIZE, ({ name }) => name), isLiteral };
}

/** Lists a page of a connection's operations in short rows, so that a model can choose among many. */
export async function operationRows(context: ToolContext, connection: string, search?: string, cursor?: string) {
  const { items, nextCursor, isLiteral } = await readPage(context, connection, search, cursor);
  const operations = items.map(
    ({ name, route, summary, state, status, class: operationClass, unsupported, review, changed }) => ({
      ...{ name, route, summary, state, class: operationClass },
      ...(status !== state && { status }),
      ...(unsupported && { unsupported }),
      ...(review.length > 0 && { review }),
      ...(changed && { changed }),
    }),
  );
  const note = "No operation has all of these words. These are the closest in meaning.";
  return { operations, nextCursor, ...(!isLiteral && items.length > 0 && { note }) };
}

async function operationDetails({ client, org }: ToolContext, reference: string) {
  const target = { org, ...splitReference(reference) };
  const { definedSchema: _schema, call: _call, proof: _proof, ...operation } = await client.operations.get(target);
  const inCode = await unlessNotFound(client.signatures.get({ org, reference }));
  return { signature: inCode?.signature, ...operation };
}

export const inspect = modelTool({
  name: "inspect",
  description:
    "Shows the current setup. With no input: all connections, agents, functions and scripts, and what is unusable and why. A connection comes with its operations, and an MCP tool with the findings of its review. An operation has its input schema, contract breaks and, once enabled, the TypeScript signature with its real output fields. An agent, function or script shows its draft (else its live version), source and verdict.",
  reads: true,
  input: z.strictObject({
    kind: z.enum(["connection", "operation", "agent", "function", "script", "run", "write"]).optional(),
    name: text(300)
      .optional()
      .describe("Such as finance, finance.getInvoice or invoiceAgent, or the id of a run or write"),
    search: text(200)
      .optional()
      .describe(
        "For a connection: the operations with these words in their name, path or summary, or else the closest",
      ),
    cursor: text(300).optional(),
  }),
  title: ({ kind, name, search }) =>
    kind ? `Look at ${name}${search ? `, for “${search}”` : ""}` : "Look at what is set up",
  async call(context: ToolContext, { kind, name, search, cursor }) {
    const { client, org } = context;
    if (!kind && !name) return overview(context);
    if (!kind || !name) throw invalidField("", "Give kind and name together, or neither");
    if (kind === "operation") return operationDetails(context, name);
    if (kind === "write") return client.writes.get({ org, writeId: name });
    if (kind === "connection")
      return {
        ...(await client.connections.get({ org, connection: name })),
        ...(await operationRows(context, name, search, cursor)),
      };
    if (kind !== "run") return { ...(await client[`${kind}s`].get({ org, name })) };
    const run = await client.runs.get({ org, runId: name });
    return { ...run, timeline: run.timeline.slice(-LAST_TIMELINE_ENTRIES) };
  },
});
