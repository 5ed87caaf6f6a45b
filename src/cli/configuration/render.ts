// The configuration as text: the same for the same configuration, whatever order it was made in.
import { DUMP_SCHEMA, dump, floatCoreTag, floatYaml11Tag } from "js-yaml";
import type { z } from "zod";
import {
  type Area,
  agentSchema,
  type Configuration,
  type ConfiguredConnection,
  connectionSchema,
  functionSchema,
  operationSchema,
} from "../../actions/configuration/schema.ts";
import { policyTermsSchema } from "../../catalog/policy.ts";
import { digestOf, type JsonObject } from "../../platform/json.ts";
import { LongNumber, parseExact } from "../../platform/numbers.ts";
import { scriptFields } from "../../resources/scripts.ts";
import { AGENTS_FILE, type Folder, POLICY_FILE, SETTINGS_FILE, stemsOf } from "./layout.ts";

/** As js-yaml writes by default, which quotes what either YAML 1.1 or 1.2 would read as a float. A long decimal keeps its digits. */
const SCHEMA = DUMP_SCHEMA.withTags({
  ...floatYaml11Tag,
  checkPattern: (source) => floatYaml11Tag.checkPattern(source) || floatCoreTag.checkPattern(source),
  identify: (value) => value instanceof LongNumber || floatYaml11Tag.identify(value),
  represent: (value) => (value instanceof LongNumber ? value.digits : floatYaml11Tag.represent(value)),
});

export const yamlOf = (value: unknown): string =>
  dump(parseExact(JSON.stringify(value)), { schema: SCHEMA, lineWidth: -1, noRefs: true, quoteStyle: "double" });

/** Git and editors change line ends, and that is no change of configuration. */
export const plainText = (text: string): string => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");

export const isSame = (a: unknown, b: unknown): boolean => digestOf([a]) === digestOf([b]);

/** The schema's fields in its order, without those that are at their default. */
function pruned({ shape }: z.ZodObject, value: JsonObject): JsonObject {
  const fields = Object.entries<z.ZodType>(shape).filter(([key, field]) => {
    const usual = field.safeParse(undefined).data;
    return usual === undefined || !isSame(value[key], usual);
  });
  return Object.fromEntries(fields.map(([key]) => [key, value[key]]));
}

function connectionFile({ test, operations, ...connection }: ConfiguredConnection): string {
  return yamlOf(
    pruned(connectionSchema, {
      ...connection,
      test: test && pruned(connectionSchema.shape.test.unwrap().unwrap(), test),
      operations: operations.map((operation) => pruned(operationSchema, operation)),
    }),
  );
}

const schemas = { functions: functionSchema, scripts: scriptFields, agents: agentSchema };

/** By the ending of each of its files. */
export function resourceFiles(area: Area, resource: Configuration[Area][number]): Record<string, string> {
  const fields = pruned(schemas[area], resource);
  if ("source" in resource)
    return { ts: plainText(resource.source), ...("tests" in fields && { yaml: yamlOf(fields) }) };
  return { yaml: yamlOf(area === "agents" ? { ...fields, resources: fields.resources ?? [] } : fields) };
}

export function render(configuration: Configuration): Map<string, string> {
  const { settings, agentsMd, policy } = configuration;
  const files = new Map([[SETTINGS_FILE, yamlOf(settings)]]);
  if (agentsMd) files.set(AGENTS_FILE, plainText(agentsMd));
  if (policy) files.set(POLICY_FILE, yamlOf(pruned(policyTermsSchema, policy)));

  function add<Item extends { name: string }>(folder: Folder, items: Item[], filesOf: (item: Item) => object) {
    const stemOf = stemsOf(items.map(({ name }) => name));
    for (const item of items)
      for (const [ending, text] of Object.entries(filesOf(item)))
        files.set(`${folder}/${stemOf(item.name)}.${ending}`, text);
  }
  add("connections", configuration.connections, (connection) => ({ yaml: connectionFile(connection) }));
  add("functions", configuration.functions, (each) => resourceFiles("functions", each));
  add("scripts", configuration.scripts, (each) => resourceFiles("scripts", each));
  add("agents", configuration.agents, (each) => resourceFiles("agents", each));
  return files;
}
