import { BINDING, ONLY_BINDING, parseBinding } from "../../platform/binding-syntax.ts";
import { keyToStep } from "../../platform/field-paths.ts";
import { hasMembers } from "../../platform/numbers.ts";
import type { AccessPath, KeyResolver, Lineage, Location, ObjectNode, ValueGraph, ValueNode } from "./lineage.ts";
import { ANY_KEY, ELEMENT, isIndex, LENGTH } from "./paths.ts";
import { type ReadSet, Recorder, readIndexes } from "./recorder.ts";

interface Script {
  stages: {
    name: string;
    when?: string | undefined;
    call?: string | undefined;
    input?: unknown;
    instructions?: string | undefined;
  }[];
  output?: unknown;
}

interface Binding extends AccessPath {
  /** The binding ends in `?`, which allows a null in the field and in each of its parents. */
  optional: boolean;
}

/** Computes a script's lineage from the `{{stage.field}}` bindings in its stages and its output. */
export const lineageOfScript = (script: Script, keyOf: KeyResolver): Lineage => ({
  ...analyse(script, keyOf, false),
  nulls: analyse(script, keyOf, true),
});

const ancestors = ({ source, path }: AccessPath): AccessPath[] =>
  path.map((_step, at) => ({ source, path: path.slice(0, at) }));

function analyse(script: Script, keyOf: KeyResolver, forNulls: boolean): Lineage {
  const recorder = new Recorder();
  const sources = new Map<string, AccessPath["source"]>([["input", "input"]]);
  /** The fields that the current stage's condition has shown not to be null. */
  let checked: AccessPath[] = [];

  const isChecked = ({ source, path }: AccessPath) =>
    checked.some((place) => place.source === source && place.path.join(".") === path.join("."));

  /** Parses a binding and records it as a read. Returns undefined for a model's output, which is not tracked. */
  function readBinding(written: string, where: Location): Binding | undefined {
    const { keys: allKeys, optional } = parseBinding(written);
    const [first = "", ...keys] = allKeys;
    const source = sources.get(first);
    if (source === undefined) return undefined;
    const path = keys.map((key) => (isIndex(key) ? ELEMENT : keyToStep(key)));
    const binding = { source, path, optional };
    if (keys.length === 0) return binding;
    const read = recorder.read(binding, "value", where);
    recorder.markNamed(binding, where);
    if (binding.optional) return binding;
    recorder.throws |= read;
    for (const parent of forNulls ? ancestors(binding) : [])
      if (!isChecked(parent)) recorder.read(parent, "assumed", where);
    return binding;
  }

  const readBindings = (text: string, where: Location) =>
    Array.from(text.matchAll(BINDING)).flatMap(([, written = ""]) => readBinding(written, where) ?? []);

  function consumeBinding(binding: Binding, inText: boolean, where: Location): ReadSet {
    const read = recorder.read(binding, "whole", where);
    if (!forNulls) return read;
    const inside = recorder.read({ ...binding, path: [...binding.path, ANY_KEY] }, "passed", where);
    const allowsNull = binding.optional || isChecked(binding);
    return read | inside | (allowsNull ? 0n : recorder.read(binding, inText ? "assumed" : "passed", where));
  }

  function readTemplate(value: unknown, where: Location): ReadSet {
    if (typeof value === "string")
      return readBindings(value, where).reduce(
        (reads, one) => reads | consumeBinding(one, !ONLY_BINDING.test(value), where),
        0n,
      );
    if (!hasMembers(value)) return 0n;
    return Object.values(value).reduce<ReadSet>((reads, item) => reads | readTemplate(item, where), 0n);
  }

  /** Describes a binding that is the whole string, which passes its value on unchanged. */
  function aliasNode(binding: Binding | undefined, where: Location): ValueNode {
    if (!binding) return {};
    const { source, path, optional } = binding;
    if (!forNulls) return { is: [{ source, path }] };
    const notNull = checked
      .filter((place) => place.source === source && path.every((step, at) => step === place.path[at]))
      .map((place) => place.path.slice(path.length).join("."));
    if (!optional) return { is: [{ source, path, notNull }] };
    const nullWith = [...ancestors(binding), binding]
      .filter((place) => !isChecked(place))
      .reduce((reads, place) => reads | recorder.read(place, "value", where), 0n);
    return { is: [{ source, path, notNull: ["", ...notNull] }], nullWith: readIndexes(nullWith) };
  }

  function templateGraph(template: unknown, where: Location): ValueGraph {
    const objects: ObjectNode[] = [];
    function build(value: unknown): ValueNode {
      if (typeof value === "string" && ONLY_BINDING.test(value)) return aliasNode(readBindings(value, where)[0], where);
      if (typeof value === "string") return { from: readIndexes(readTemplate(value, where)) };
      if (!hasMembers(value)) return {};
      const fields = Object.entries(value).map(([key, item]) => ({ key, value: build(item) }));
      return { objects: [objects.push({ fields }) - 1] };
    }
    return { value: build(template), objects };
  }

  for (const stage of script.stages) {
    const where = { stage: stage.name };
    const [condition] = readBindings(stage.when ?? "", where);
    // A condition reads a value and whether it is empty, but nothing inside it.
    const under = condition ? recorder.read({ ...condition, path: [...condition.path, LENGTH] }, "value", where) : 0n;
    if (condition && !stage.when?.startsWith("!")) checked = [...ancestors(condition), condition];
    const target = stage.call === undefined ? undefined : keyOf(stage.call);
    if (stage.call?.startsWith("functions.")) {
      const inputs = [templateGraph(stage.input, where)];
      const callee = stage.call.slice("functions.".length);
      const source = recorder.calls.push({ function: callee, inputs, under: readIndexes(under), ...where }) - 1;
      recorder.throws |= recorder.read({ source, path: [] }, "throws", where);
      recorder.sends |= recorder.read({ source, path: [] }, "sends", where);
      sources.set(stage.name, source);
    } else {
      recorder.sends |= under | readTemplate([stage.input, stage.instructions], where);
      if (target) sources.set(stage.name, recorder.calls.push({ operation: target.key, ...where }) - 1);
    }
    checked = [];
  }

  if (script.output !== undefined) return recorder.toLineage(templateGraph(script.output, {}));
  const source = sources.get(script.stages.at(-1)?.name ?? "");
  return recorder.toLineage({ value: source === undefined ? {} : { is: [{ source, path: [] }] } });
}
