// Checks a tool against the rules in docs/agents/tools.md. It shares no code with the product.

const TYPES = ["string", "number", "integer", "boolean", "object", "array", "null"];
const KEYWORDS_BY_TYPE = {
  string: ["enum", "minLength", "maxLength"],
  number: ["minimum", "maximum"],
  integer: ["minimum", "maximum"],
  object: ["properties", "required"],
  array: ["items", "minItems", "maxItems"],
};
const MAX_NESTING = 10;

const isPlainObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function* schemaFaults(schema, path, nesting) {
  if (!isPlainObject(schema)) return yield `${path} is not an object`;
  if (nesting > MAX_NESTING) return yield `${path} is nested too deeply`;
  if ("anyOf" in schema) {
    if (Object.keys(schema).length > 1) yield `${path} has a keyword beside anyOf`;
    for (const [index, branch] of schema.anyOf.entries()) yield* schemaFaults(branch, `${path}|${index}`, nesting);
    return;
  }
  const { type, properties = {}, required = [], enum: choices } = schema;
  if ("type" in schema && !TYPES.includes(type)) yield `${path} has the type ${JSON.stringify(type)}`;
  const allowed = ["type", "description", ...(KEYWORDS_BY_TYPE[type] ?? [])];
  for (const keyword of Object.keys(schema)) if (!allowed.includes(keyword)) yield `${path} has ${keyword}`;
  if (choices && !(choices.length > 0 && choices.every((choice) => typeof choice === "string" && choice)))
    yield `${path} has an enum that is not of non-empty strings`;
  for (const list of [choices ?? [], required])
    if (new Set(list).size < list.length) yield `${path} lists a value twice`;
  if (type === "array" && !schema.items) yield `${path} is an array without items`;
  else if (type === "array") yield* schemaFaults(schema.items, `${path}[]`, nesting + 1);
  for (const key of required) if (!Object.hasOwn(properties, key)) yield `${path} requires the absent key ${key}`;
  for (const [key, member] of Object.entries(properties)) {
    if (!/^[a-zA-Z_][a-zA-Z0-9_]{0,63}$/.test(key) || key === "__proto__") yield `${path} has the key ${key}`;
    yield* schemaFaults(member, `${path}.${key}`, nesting + 1);
  }
}

function* toolFaults({ name, description, inputSchema }) {
  if (!/^[a-zA-Z_][a-zA-Z0-9_-]{0,45}$/.test(name)) yield "its name is not allowed";
  if (!description || description.length > 1024) yield "its description is empty or too long";
  if (inputSchema.type !== "object" || !inputSchema.properties) yield "its input is not an object with properties";
  yield* schemaFaults(inputSchema, "input", 0);
}

/** Returns a sentence for each rule that a list of tools breaks. */
export const faultsOfTools = (tools) =>
  tools.flatMap((tool, index) =>
    [
      ...toolFaults(JSON.parse(JSON.stringify(tool))),
      ...(tools.findIndex(({ name }) => name === tool.name) < index ? ["its name is listed twice"] : []),
    ].map((fault) => `${tool.name}: ${fault}`),
  );

/** Writes an input as a model would that knows only the listed keys. `place` says which keys are renamed. */
export function withListedKeys(value, place) {
  if (Array.isArray(value)) return value.map((item) => withListedKeys(item, place?.item()));
  if (!place || !isPlainObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [
      place.renamed.get(key) ?? key,
      withListedKeys(member, place.member(key)),
    ]),
  );
}
