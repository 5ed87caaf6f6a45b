// Writes an input schema in the subset that every client and model provider accepts. docs/agents/tools.md has the rules.
//
// The result never rejects an input that the real schema accepts. What it cannot say as a rule, it says in words.
import { GATE_INPUTS } from "../../kinds/gate-inputs.ts";
import { isObject, type JsonObject } from "../../platform/json.ts";
import { NEXT_PAGE } from "../../validation/index.ts";
import { ANYTHING, type Branch, type BranchReader, createBranchReader, mayBe, memberOf, merge } from "./branches.ts";
import { hasKeysToRename, isPortableKey, keysOf, type Place, placeOf, plainSpelling } from "./keys.ts";
import { boundsOf, choicesOf, notesOn } from "./values.ts";
import { chooseWords, joinSentences, shorten, type Wording } from "./wording.ts";

/** How much of a schema is listed. */
export interface Detail {
  /** How many levels of objects show their required fields. The input itself is the first level. */
  depth: number;
  /** How many levels also show their optional fields. */
  optionalDepth: number;
  /** How many levels name the optional fields that they do not show, in a sentence. */
  namedDepth: number;
  maxChoices: number;
  wording: Wording;
}

export const WHOLE: Detail = { depth: 5, optionalDepth: 5, namedDepth: 5, maxChoices: 250, wording: "whole" };

/** Objects and lists together are nested no deeper than this. */
const MAX_NESTING = 8;
/** References can make a small schema endless, so no more fields than this are written. */
const MAX_FIELDS = 1000;
const MAX_MENTIONED_LENGTH = 1000;

interface Writer {
  detail: Detail;
  branchesOf: BranchReader;
  fieldsLeft: number;
  /** False once something that a caller may need has been left out. */
  isComplete: boolean;
}

interface Field {
  /** The real key. A list's items have their list's. */
  key: string;
  /** The names that a model reads beside the field's description. */
  names: string;
  isRequired: boolean;
  /** Undefined where no key is renamed, such as inside free-form data. */
  place: Place | undefined;
  depth: number;
  /** The schemas of the objects and lists that the field is in. */
  within: unknown[];
}

/** A field's name, and its type unless that is string. This takes a third of the bytes of its schema. */
function mention({ branchesOf }: Writer, listed: string, branches: Branch[]): string {
  const typeOf = ({ type = "any", items }: Branch) =>
    type === "array" ? `${branchesOf(items)[0]?.type ?? "any"}[]` : type;
  const types = [...new Set(branches.map(typeOf))].filter((type) => type !== "null").join(" or ");
  return types === "string" ? listed : `${listed} (${types})`;
}

const isDeprecated = ({ keywords }: Branch) =>
  keywords.deprecated === true || /^deprecated\b/i.test(String(keywords.description));

/** An optional field is not worth its bytes if it is deprecated, or is an object whose own fields have no room. */
function isWorthShowing({ detail }: Writer, branches: Branch[], { depth }: Field): boolean {
  if (depth >= detail.optionalDepth) return false;
  if (detail.wording === "whole") return true;
  const isObjectOfFields = branches.every(({ type, properties }) => type === "object" && properties.size > 0);
  return !branches.every(isDeprecated) && (!isObjectOfFields || depth + 1 < detail.optionalDepth);
}

function writeMembers(writer: Writer, branch: Branch, field: Field) {
  const { depth, namedDepth, wording } = writer.detail;
  const mentioned: string[] = [];
  const properties: JsonObject = {};
  const required: string[] = [];
  for (const key of keysOf(branch)) {
    const isRequired = branch.required.includes(key);
    const schema = memberOf(branch, key);
    const branches = writer.branchesOf(schema);
    // An answer that has a next page gives the whole input for it.
    if (branches.length === 0 || (key === NEXT_PAGE && wording === "required")) continue;
    const listed = field.place?.renamed.get(key) ?? key;
    // Descriptions often call a body optional although its fields are required.
    const isShown =
      isRequired || (key === "body" && field.depth === 0)
        ? field.depth < depth
        : isWorthShowing(writer, branches, field);
    if (!isShown || field.within.length > MAX_NESTING || !isPortableKey(listed) || writer.fieldsLeft-- <= 0) {
      writer.isComplete = false;
      if (field.depth < namedDepth && !branches.every(isDeprecated)) mentioned.push(mention(writer, listed, branches));
      continue;
    }
    const place = field.place?.member(key);
    const member = { ...field, key, names: `${field.names} ${key}`, isRequired, place, depth: field.depth + 1 };
    const isRenamed = listed !== key && (wording === "whole" || listed !== plainSpelling(key));
    properties[listed] = writeField(writer, schema, member, isRenamed ? [`Sent as ${key}.`] : []);
    if (isRequired) required.push(listed);
  }
  return {
    keywords: { ...(Object.keys(properties).length > 0 && { properties }), ...(required.length > 0 && { required }) },
    sentence: mentioned.length > 0 ? `Also takes ${shorten(mentioned.join(", "), MAX_MENTIONED_LENGTH)}` : "",
  };
}

function describeFreeKeys(writer: Writer, { type, others }: Branch, field: Field): string[] {
  if (type !== "object" || !isObject(others) || Object.keys(others).length === 0) return [];
  if (writer.detail.wording === "required" || field.within.length > MAX_NESTING) {
    writer.isComplete = false;
    return [];
  }
  const value = writeField(writer, others, { ...field, isRequired: false, place: undefined, depth: field.depth + 1 });
  return [`Takes any keys, each with ${JSON.stringify(value)}.`];
}

function describe(writer: Writer, branch: Branch, field: Field): string[] {
  const { wording } = writer.detail;
  // `guide` and the answers explain Countersign's own fields, which would otherwise be described in every tool.
  if (wording !== "whole" && field.depth === 1 && !field.isRequired && GATE_INPUTS.includes(field.key)) return [];
  const values = branch.type === "array" ? writer.branchesOf(branch.items) : [branch];
  const isUntyped = values.every(({ type, properties }) => !type && properties.size === 0);
  const words = chooseWords(String(branch.keywords.description ?? ""), wording, { ...field, isUntyped });
  const notes = notesOn(branch, wording, field);
  writer.isComplete &&= words.isComplete && notes.isComplete && !branch.hasMoreRules;
  return [words.text, ...notes.sentences, ...describeFreeKeys(writer, branch, field)];
}

function writeItems(writer: Writer, { items }: Branch, field: Field): JsonObject {
  if (field.within.length > MAX_NESTING) writer.isComplete = false;
  else return writeField(writer, items, { ...field, isRequired: false, place: field.place?.item() });
  return {};
}

/** `notes` go after the branch's own description. `said` has the sentences that the field's earlier branches have. */
function writeBranch(writer: Writer, branch: Branch, field: Field, notes: string[], said: Set<string>): JsonObject {
  const { type } = branch;
  const choices = choicesOf(branch, writer.detail.maxChoices);
  writer.isComplete &&= choices.isComplete;
  const members = type === "object" ? writeMembers(writer, branch, field) : { keywords: {}, sentence: "" };
  const sentences = [...describe(writer, branch, field), choices.sentence, ...notes, members.sentence].filter(
    (sentence) => sentence && !said.has(sentence) && said.add(sentence),
  );
  const description = joinSentences(sentences);
  return {
    ...(type && { type }),
    ...(description && { description }),
    ...(choices.enum && { enum: choices.enum }),
    ...(writer.detail.wording === "whole" && boundsOf(branch)),
    ...members.keywords,
    ...(type === "array" && { items: writeItems(writer, branch, field) }),
  };
}

/** A schema that has fields but no type is shown as an object, beside the alternative that it also allows: anything. */
function withTypes(branch: Branch): Branch[] {
  const type = branch.properties.size > 0 ? "object" : isObject(branch.items) ? "array" : undefined;
  return branch.type || !type ? [branch] : [{ ...branch, type }, ANYTHING];
}

/** Says which fields go together, for objects that are merged into one. */
function describeAlternatives(objects: Branch[], { place }: Field): string[] {
  if (objects.length < 2) return [];
  const shared = merge(objects).required;
  const alternatives = objects.map(({ required }) =>
    required
      .filter((key) => !shared.includes(key))
      .map((key) => place?.renamed.get(key) ?? key)
      .join(" and "),
  );
  return alternatives.every(Boolean) ? [`Give ${[...new Set(alternatives)].join(", or ")}.`] : [];
}

/** Objects stay apart unless they have the same fields. Other branches of one type are merged. */
function groupBranches(branches: Branch[]): Branch[][] {
  const groups: Branch[][] = [];
  const isAlike = (a: Branch, b = ANYTHING) =>
    a.type === b.type &&
    (a.type !== "object" ||
      (a.properties.size === b.properties.size &&
        a.properties.entries().every(([key, schema]) => b.properties.get(key) === schema)));
  for (const branch of branches) {
    const group = groups.find(([first]) => isAlike(branch, first));
    if (group) group.push(branch);
    else groups.push([branch]);
  }
  return groups;
}

function writeField(writer: Writer, schema: unknown, outer: Field, notes: string[] = []): JsonObject {
  // A schema that is met again inside itself shows only its type.
  const depth = outer.within.includes(schema) ? Infinity : outer.depth;
  const field = { ...outer, depth, within: [...outer.within, schema] };
  const said = new Set<string>();
  const written = groupBranches(writer.branchesOf(schema).flatMap(withTypes)).map((group) => {
    const alternatives = describeAlternatives(group.filter(mayBe("object")), field);
    return writeBranch(writer, merge(group), field, [...alternatives, ...notes], said);
  });
  const distinct = [...new Map(written.map((each) => [JSON.stringify(each), each])).values()];
  // Gemini allows nothing beside anyOf, so the description is in the first branch.
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

export type PortableSchema = JsonObject & { type: "object" };

interface Options {
  detail?: Detail;
  /** The tool's name and summary. A description that only repeats their words is left out first. */
  names?: string;
  /** The grant's fixed arguments. */
  fixed?: JsonObject;
}

/** Returns the portable form of an input schema, and whether it tells a caller all that the real one does. */
export function portableSchema(real: JsonObject, { detail = WHOLE, names = "", fixed }: Options = {}) {
  const branchesOf = createBranchReader(real);
  const writer = { detail, branchesOf, fieldsLeft: MAX_FIELDS, isComplete: true };
  const objects = branchesOf(real).filter(mayBe("object"));
  const input = { ...merge(objects), type: "object", values: undefined };
  const place = hasKeysToRename(real) ? placeOf(real, branchesOf, fixed) : undefined;
  const keys = `${names} ${keysOf(input).join(" ")}`;
  const field = { key: "", names: keys, isRequired: false, place, depth: 0, within: [real] };
  const written = writeBranch(writer, input, field, describeAlternatives(objects, field), new Set());
  const schema: PortableSchema = { type: "object", properties: {}, ...written };
  return { schema, isComplete: writer.isComplete && objects.length < 2 };
}
