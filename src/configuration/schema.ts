// An organization's configuration, as it is exported and applied. It holds names and references, but no ids, times or
// secrets.

import { z } from "zod";
import { bodyCheckSchema } from "../catalog/operations.ts";
import { policyRulesSchema } from "../catalog/policy.ts";
import { writtenTriggersSchema } from "../catalog/triggers.ts";
import { sqlSchema } from "../connections/author.ts";
import { connectionSettings } from "../connections/edit.ts";
import { endpointFields } from "../connections/endpoint-merge.ts";
import { authoredSchema } from "../kinds/api/authored.ts";
import { classSchema } from "../kinds/definition.ts";
import { identifier, jsonObject, text } from "../platform/input.ts";
import { agentFields } from "../resources/agents.ts";
import { testsSchema } from "../resources/save.ts";
import { scriptFields } from "../resources/scripts.ts";
import { erasureDaysSchema } from "../writes/index.ts";

/** Matches the `${NAME}` that stands in place of a secret. */
export const VARIABLE = /^\$\{([A-Za-z_]\w*)\}$/;

export const settingsSchema = z.strictObject({
  public: z.boolean().default(false),
  secondPerson: z.boolean().default(false),
  freshSignIn: z.boolean().default(false),
  keepsResponses: z.boolean().default(true),
  eraseWritesAfterDays: erasureDaysSchema.optional(),
});

export const operationFileSchema = z.strictObject({
  name: identifier,
  state: z.enum(["candidate", "enabled", "revoked", "blocked"]),
  class: classSchema.optional(),
  money: z.boolean().default(false),
  alwaysAsk: z.boolean().default(false),
  sentence: text(300).trim().nullable().default(null),
  bodyCheck: bodyCheckSchema.default("strict"),
  definition: authoredSchema.partial().extend({ sql: sqlSchema.optional() }).optional(),
  proofInput: jsonObject.default({}),
});
export type ConfiguredOperation = z.infer<typeof operationFileSchema>;

/**
 * One environment in a file. Its credential, TLS and proxy are validated later, once their variables have been read.
 */
const endpointSchema = z.strictObject({
  address: text(2000).trim().default(""),
  credential: jsonObject.nullable().default(null),
  tls: jsonObject.nullable().default(null),
  proxy: text(2000).nullable().default(null),
  fixedParameters: endpointFields.shape.fixedParameters.unwrap().default([]),
  settings: jsonObject.default({}),
});
export type ConfiguredEndpoint = z.infer<typeof endpointSchema>;

const own = connectionSettings.shape;

export const connectionFileSchema = z.strictObject({
  kind: own.kind,
  ...endpointSchema.shape,
  test: endpointSchema.nullable().default(null),
  provider: own.provider.default(null),
  disabled: z.boolean().default(false),
  accessLevel: own.accessLevel.default("write"),
  rateLimit: own.rateLimit.default(null),
  successCondition: own.successCondition.default(null),
  probeMinutes: own.probeMinutes.default(60),
  alwaysAsk: own.alwaysAsk.default([]),
  approvers: z.array(text(320).toLowerCase()).min(1).nullable().default(null).describe("By email address"),
  accountCheck: z
    .strictObject({ read: z.string(), input: jsonObject.default({}), path: z.string(), value: z.unknown() })
    .nullable()
    .default(null),
  discover: z
    .union([z.boolean(), text(2000).regex(/^(\/(?!\/)|https?:\/\/)/, "must be true, a path or a URL")])
    .default(false),
  operations: z.array(operationFileSchema).default([]),
});

export const functionSchema = z.strictObject({ tests: testsSchema });
export const agentSchema = agentFields.extend({
  resources: agentFields.shape.resources.default([]),
  script: agentFields.shape.script.default(null),
  triggers: writtenTriggersSchema.optional(),
});

const name = identifier;

export const configurationSchema = z.object({
  settings: settingsSchema,
  agentsMd: z.string(),
  policy: policyRulesSchema.nullable(),
  connections: z.array(connectionFileSchema.extend({ name })),
  functions: z.array(functionSchema.extend({ name, source: z.string() })),
  scripts: z.array(scriptFields.extend({ name })),
  agents: z.array(agentSchema.extend({ name })),
});
export type Configuration = z.infer<typeof configurationSchema>;
export type ConfiguredConnection = Configuration["connections"][number];

/** The three types of resource, named as their folders and routes are. */
export const areaSchema = z.enum(["functions", "scripts", "agents"]);
export type Area = z.infer<typeof areaSchema>;

export const exportSchema = z.object({
  configuration: configurationSchema,
  consoleUrl: z.string(),
  proofs: z
    .array(z.object({ operation: z.string(), status: z.string(), input: jsonObject, approvalUrl: z.string() }))
    .describe("The latest requested proof of each write that is still a candidate"),
  drafts: z
    .array(z.object({ area: areaSchema, name, passed: z.boolean().nullable() }))
    .describe("The resources that have a draft"),
  versions: z
    .record(z.string(), z.number())
    .describe("The exported version of each resource, by names such as agents.clerk"),
});
export type Export = z.infer<typeof exportSchema>;
