// Reads as much of a call's input as the source writes out, so that its names can be checked at save.
import type { NodePath } from "@babel/traverse";
import { staticKey } from "./syntax.ts";
import { isTypeWrapper, lineOf } from "./uses.ts";

export interface WrittenField {
  line?: number | undefined;
  value: WrittenValue;
}

export interface WrittenObject {
  line?: number | undefined;
  fields: Map<string, WrittenField>;
  /** The object may have more fields, from a spread or a computed key. */
  isOpen: boolean;
}

/** An object, a list of values, or undefined for anything that is not written out as either. */
export type WrittenValue = WrittenObject | WrittenValue[] | undefined;

/** Bounds the work on one source, since constants can be spread into one another any number of times. */
const MAX_STEPS = 20_000;

/** Keys with which an object's JSON is not simply its fields. */
const SPECIAL_KEYS = ["toJSON", "__proto__"];

/** The value of a constant that nothing can have changed, because it is used once, or only ever copied. */
function unchangedValue(use: NodePath): NodePath | undefined {
  const binding = use.isIdentifier() ? use.scope.getBinding(use.node.name) : undefined;
  if (!binding?.constant || !binding.path.isVariableDeclarator() || binding.path.node.id.type !== "Identifier")
    return undefined;
  const { referencePaths: uses } = binding;
  const isOnlyCopied = uses.length === 1 || uses.every(({ parent }) => parent.type === "SpreadElement");
  const init = binding.path.get("init");
  return isOnlyCopied && init.isExpression() ? init : undefined;
}

function readObject(properties: NodePath[], line: number | undefined, work: { steps: number }): WrittenValue {
  const object: WrittenObject = { line, fields: new Map(), isOpen: false };
  // Whatever comes later may replace the value of any earlier field.
  function open() {
    object.isOpen = true;
    for (const field of object.fields.values()) field.value = undefined;
  }
  for (const property of properties) {
    if (property.isSpreadElement()) {
      const spread = readValue(property.get("argument"), work);
      const known = Array.isArray(spread) ? undefined : spread;
      if (!known || known.isOpen) open();
      // A copy shares the objects inside it with other copies, through which they may have been changed.
      for (const [key, field] of known?.fields ?? []) object.fields.set(key, { line: field.line, value: undefined });
      continue;
    }
    const { node } = property;
    const key =
      node.type === "ObjectProperty" || node.type === "ObjectMethod" ? staticKey(node.key, node.computed) : undefined;
    if (key !== undefined && SPECIAL_KEYS.includes(key)) return undefined;
    if (key === undefined || !property.isObjectProperty()) open();
    else if (property.get("value").isIdentifier({ name: "undefined" })) object.fields.delete(key);
    else object.fields.set(key, { line: lineOf(property), value: readValue(property.get("value"), work) });
  }
  return object;
}

function readValue(at: NodePath, work: { steps: number }): WrittenValue {
  if (work.steps++ > MAX_STEPS) return undefined;
  if (at.isObjectExpression()) return readObject(at.get("properties"), lineOf(at), work);
  if (at.isArrayExpression())
    return at.get("elements").map((item) => (item.isExpression() ? readValue(item, work) : undefined));
  const inner = isTypeWrapper(at) ? at.get("expression") : unchangedValue(at);
  return inner && readValue(inner, work);
}

/** The input of a call. A call without one has an empty input. All the calls of a source share `work`. */
export function inputOf(call: NodePath, work: { steps: number }): WrittenValue {
  const [first] = call.isCallExpression() || call.isOptionalCallExpression() ? call.get("arguments") : [];
  return first ? readValue(first, work) : { line: lineOf(call), fields: new Map(), isOpen: false };
}
