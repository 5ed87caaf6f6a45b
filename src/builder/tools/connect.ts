// The tools that lead from a system's address to an enabled operation.
import { z } from "zod";
import { type Environment, environmentSchema } from "../../catalog/endpoints.ts";
import { referenceSchema } from "../../catalog/grants.ts";
import { authoredSchema } from "../../kinds/api/authored.ts";
import { classSchema } from "../../kinds/definition.ts";
import { kindSchema } from "../../kinds/registry.ts";
import { CountersignError } from "../../platform/errors.ts";
import { jsonObject, slug, text } from "../../platform/input.ts";
import { isObject, mapValues } from "../../platform/json.ts";
import { modelTool } from "../../runs/models/tool.ts";
import { outcomeOfWrites } from "../../runs/models/write-outcome.ts";
import { handOver, handOverOperation } from "../handover.ts";
import { ended } from "../outcome.ts";
import { splitReference, type ToolContext } from "../tool-context.ts";
import { operationRows } from "./inspect.ts";

const SAMPLE = { items: 3, characters: 500 };

export const shorten = (whole: string, length: number) =>
  whole.length > length ? `${whole.slice(0, length).toWellFormed()}…` : whole;

/** Shortens a response's lists and strings. Enough is left to show its fields and to supply ids for other proofs. */
export function shortSample(value: unknown): unknown {
  if (typeof value === "string") return shorten(value, SAMPLE.characters);
  if (!Array.isArray(value)) return isObject(value) ? mapValues(value, shortSample) : value;
  const more = value.length - SAMPLE.items;
  return [...value.slice(0, SAMPLE.items).map(shortSample), ...(more > 0 ? [`…and ${more} more`] : [])];
}

const addressWithoutLogin = text(2000).refine(
  (address) => !/:\/\/[^/]*@|@.*\/|[?&](user|password)=/.test(address),
  "must not hold a user name or password. A person enters those",
);

export const createConnection = modelTool({
  name: "create_connection",
  description:
    "Creates a connection, with nothing enabled. It takes no secret: if the system needs one, call ask_person for the credential next. Only a person can change the address later.",
  input: z.strictObject({
    name: slug.describe("Such as finance"),
    kind: kindSchema,
    address: addressWithoutLogin
      .optional()
      .describe("https://finance.example.com, an MCP server's URL, or postgres://host:5432/database"),
  }),
  title: ({ name }) => `Create the connection ${name}`,
  call: ({ client, org }: ToolContext, input) => client.connections.create({ org, ...input }),
});

export const discover = modelTool({
  name: "discover",
  description:
    "Lists what a connection's system offers, as candidates that are all off: an API's OpenAPI description, an MCP server's tools, a database's tables. Returns the first page; inspect searches the rest.",
  input: z.strictObject({
    connection: slug,
    url: text(2000).optional().describe("The API's description or Swagger UI page, if it is not at a usual address"),
  }),
  title: ({ connection }) => `Discover what ${connection} offers`,
  async call(context: ToolContext, input) {
    const found = await context.client.connections.discover({ org: context.org, ...input });
    const { added, changed, removed, warnings } = found;
    const counts = {
      added: added.length,
      changed: shortSample(changed),
      removed: shortSample(removed),
      warnings: shortSample(warnings),
    };
    return { ...found, ...counts, ...(await operationRows(context, input.connection)) };
  },
});

export const readDocumentation = modelTool({
  name: "read_documentation",
  description:
    "Reads a public documentation page as text, for an API that has no description. Then use define_operation.",
  reads: true,
  input: z.strictObject({ url: text(2000), part: z.int().min(1).optional().describe("For a long page") }),
  title: ({ url }) => `Read ${url}`,
  call: ({ client, org }: ToolContext, input) => client.documentation.read({ org, ...input }),
});

export const defineOperation = modelTool({
  name: "define_operation",
  description:
    "Defines one operation as a candidate: for an API a method and path (/orders/{id}) with parameters and requestBody as in OpenAPI, and for Postgres one statement with :named parameters. Leave out whatever carries the credential. A person makes its first call.",
  input: z.strictObject({
    operation: referenceSchema.describe("Such as finance.getOrder"),
    ...authoredSchema.partial().shape,
    sql: text(100_000).optional(),
    class: classSchema.optional().describe("Only to raise it, as for a GET that changes something"),
  }),
  title: ({ operation }) => `Define ${operation}`,
  async call({ client, org }: ToolContext, { operation, ...definition }) {
    const { route, state, inputSchema, ...saved } = await client.operations.author({
      org,
      ...splitReference(operation),
      ...definition,
    });
    return { operation, route, state, class: saved.class, inputSchema };
  },
});

/** Many systems answer 403 or 404 to a caller without a login, so as not to reveal what they have. */
async function rethrowWithCredentialHint(
  { client, org }: ToolContext,
  connection: string,
  environment: Environment | undefined,
  error: unknown,
): Promise<never> {
  if (!(error instanceof CountersignError) || ![401, 403, 404].includes(Number(error.data.status))) throw error;
  const live = await client.connections.get({ org, connection });
  if ((environment === "test" ? live.test : live)?.credential) throw error;
  const hint = `${connection} has no credential, which may be the cause. If the system needs one, call ask_person for it.`;
  throw new CountersignError(error.code, `${error.message} ${hint}`, error.data);
}

export const prove = modelTool({
  name: "prove",
  description:
    "Enables a read by one real call, or calls an enabled read again, and returns a sample of its answer. The proof of a write is a real write: it is not sent, and waits for a person. If a person must make the first call, the result has needsPerson.",
  input: z.strictObject({
    operation: referenceSchema.describe("Such as finance.getInvoice"),
    input: jsonObject.default({}).describe("Each parameter under its name, and a request's body under `body`"),
    environment: environmentSchema.optional(),
    money: z.literal(true).optional().describe("For a write that moves money or changes the books"),
  }),
  title: ({ operation }) => `Prove ${operation}`,
  async call(context: ToolContext, { operation, money, ...trial }) {
    const { client, org } = context;
    const target = { org, ...splitReference(operation) };
    const { state, class: operationClass } = await client.operations.get(target);
    if (state === "enabled" && operationClass !== "read") {
      if (money) await client.operations.classify({ ...target, money });
      return { ...ended("skipped", `${operation} was enabled already, so no write was made.`), state };
    }
    const result = await (state === "enabled"
      ? client.operations.preview({ ...target, ...trial })
      : client.operations.enable({ ...target, ...trial, money })
    ).catch((error) =>
      error.code === "person_required"
        ? undefined
        : rethrowWithCredentialHint(context, target.connection, trial.environment, error),
    );
    if (!result) return { ...(await handOverOperation(context, operation, trial)), state };
    if (!("writeId" in result)) {
      const note =
        state === "enabled"
          ? "It was enabled already, and one more call worked."
          : "One call worked, and it is enabled.";
      return { ...ended("succeeded", note), ...result, shape: undefined, output: shortSample(result.output) };
    }
    const { writeId, status } = result;
    const decision = status === "pending" && handOver(context, { for: "decision", writeId });
    return { ...decision, ...outcomeOfWrites([result]), state, writeId, status };
  },
});
