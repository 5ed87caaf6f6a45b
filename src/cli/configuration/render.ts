// Writes a configuration as files. The same configuration always gives the same text.
import { DUMP_SCHEMA, dump, floatCoreTag, floatYaml11Tag } from "js-yaml";
import type { z } from "zod";
import { policyRulesSchema } from "../../catalog/policy.ts";
import {
  type Area,
  agentSchema,
  type Configuration,
  type ConfiguredConnection,
  connectionFileSchema,
  functionSchema,
  operationFileSchema,
} from "../../configuration/schema.ts";
import { digestOf, type JsonObject } from "../../platform/json.ts";
import { LongNumber, parseExact } from "../../platform/numbers.ts";
import { scriptFields } from "../../resources/scripts.ts";
import { AGENTS_FILE, createFileNamer, type Folder, POLICY_FILE, SETTINGS_FILE } from "./layout.ts";

/**
 * js-yaml's default schema, which quotes any string that YAML 1.1 or 1.2 would read as a float, extended so that a long
 * decimal keeps its digits.
 */
const SCHEMA = DUMP_SCHEMA.withTags({
  ...floatYaml11Tag,
  checkPattern: (source) => floatYaml11Tag.checkPattern(source) || floatCoreTag.checkPattern(source),
  identify: (value) => value instanceof LongNumber || floatYaml11Tag.identify(value),
  represent: (value) => (value instanceof LongNumber ? value.digits : floatYaml11Tag.represent(value)),
});

export const toYaml = (value: unknown): string =>
  dump(parseExact(JSON.stringify(value)), { schema: SCHEMA, lineWidth: -1, noRefs: true, quoteStyle: "double" });

/** Removes a byte-order mark and normalizes line endings, which Git and editors may change. */
export const normalizeText = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

export const isSame = (a: unknown, b: unknown): boolean => digestOf([a]) === digestOf([b]);

/** Returns the fields in the schema's order, leaving out those that have their default value. */
function withoutDefaults({ shape }: z.ZodObject, value: JsonObject): JsonObject {
  const fields = Object.entries<z.ZodType>(shape).filter(([key, field]) => {
    const defaultValue = field.safeParse(undefined).data;
    return defaultValue === undefined || !isSame(value[key], defaultValue);
  });
  return Object.fromEntries(fields.map(([key]) => [key, value[key]]));
}

function connectionFile({ test, operations, ...connection }: ConfiguredConnection): string {
  return toYaml(
    withoutDefaults(connectionFileSchema, {
      ...connection,
      test: test && withoutDefaults(connectionFileSchema.shape.test.unwrap().unwrap(), test),
      operations: operations.map((operation) => withoutDefaults(operationFileSchema, operation)),
    }),
  );
}

const schemas = { functions: functionSchema, scripts: scriptFields, agents: agentSchema };

/** Returns the text of a resource's files, by file extension. */
export function resourceFiles(area: Area, resource: Configuration[Area][number]): Record<string, string> {
  const fields = withoutDefaults(schemas[area], resource);
  if ("source" in resource)
    return { ts: normalizeText(resource.source), ...("tests" in fields && { yaml: toYaml(fields) }) };
  return { yaml: toYaml(area === "agents" ? { ...fields, resources: fields.resources ?? [] } : fields) };
}

/** Returns the text of every file, by path. */
export function render(configuration: Configuration): Map<string, string> {
  const { settings, agentsMd, policy } = configuration;
  const files = new Map([[SETTINGS_FILE, toYaml(settings)]]);
  if (agentsMd) files.set(AGENTS_FILE, normalizeText(agentsMd));
  if (policy) files.set(POLICY_FILE, toYaml(withoutDefaults(policyRulesSchema, policy)));

  function add<Item extends { name: string }>(folder: Folder, items: Item[], filesOf: (item: Item) => object) {
    const fileNameOf = createFileNamer(items.map(({ name }) => name));
    for (const item of items)
      for (const [ending, text] of Object.entries(filesOf(item)))
        files.set(`${folder}/${fileNameOf(item.name)}.${ending}`, text);
  }
  add("connections", configuration.connections, (connection) => ({ yaml: connectionFile(connection) }));
  add("functions", configuration.functions, (each) => resourceFiles("functions", each));
  add("scripts", configuration.scripts, (each) => resourceFiles("scripts", each));
  add("agents", configuration.agents, (each) => resourceFiles("agents", each));
  return files;
}
