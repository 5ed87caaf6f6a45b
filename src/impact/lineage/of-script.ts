import { hasMembers } from "../../platform/numbers.ts";
import { Ledger, positionsOf, type Reads } from "./ledger.ts";
import type { Built, Composite, KeyOf, Lineage, Place, Sketch, Where } from "./lineage.ts";
import { ANY_KEY, ELEMENT, LENGTH, stepOf } from "./lineage.ts";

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

interface Binding extends Place {
  /** It ends in `?`, which allows for a null in the field and in each of its parents. */
  optional: boolean;
}

const BINDING = /\{\{([^{}]*)\}\}/g;
const ONE_BINDING = /^\{\{([^{}]*)\}\}$/;

export const lineageOfScript = (script: Script, keyOf: KeyOf): Lineage => ({
  ...analyse(script, keyOf, false),
  nulls: analyse(script, keyOf, true),
});

const parentsOf = ({ source, path }: Place): Place[] => path.map((_step, at) => ({ source, path: path.slice(0, at) }));

function analyse(script: Script, keyOf: KeyOf, forNulls: boolean): Lineage {
  const ledger = new Ledger();
  const sources = new Map<string, Place["source"]>([["input", "input"]]);
  /** The fields that the current stage's condition has shown not to be null. */
  let checked: Place[] = [];

  const isChecked = ({ source, path }: Place) =>
    checked.some((place) => place.source === source && place.path.join(".") === path.join("."));

  /** Naming a path reads it. The output of a model is at no place. */
  function name(written: string, where: Where): Binding | undefined {
    const text = written.trim();
    const [first = "", ...keys] = text.replace(/^!\s*|\?$/g, "").match(/[^.[\]]+/g) ?? [];
    const source = sources.get(first);
    if (source === undefined) return undefined;
    const path = keys.map((key) => (/^\d+$/.test(key) ? ELEMENT : stepOf(key)));
    const binding = { source, path, optional: text.endsWith("?") };
    if (keys.length === 0) return binding;
    const read = ledger.read(binding, "value", where);
    ledger.name(binding, where);
    if (binding.optional) return binding;
    ledger.throws |= read;
    for (const parent of forNulls ? parentsOf(binding) : [])
      if (!isChecked(parent)) ledger.read(parent, "assumed", where);
    return binding;
  }

  const bindingsIn = (text: string, where: Where) =>
    Array.from(text.matchAll(BINDING)).flatMap(([, written = ""]) => name(written, where) ?? []);

  function use(binding: Binding, inText: boolean, where: Where): Reads {
    const read = ledger.read(binding, "whole", where);
    if (!forNulls) return read;
    const inside = ledger.read({ ...binding, path: [...binding.path, ANY_KEY] }, "passed", where);
    const allowsNull = binding.optional || isChecked(binding);
    return read | inside | (allowsNull ? 0n : ledger.read(binding, inText ? "assumed" : "passed", where));
  }

  function consume(value: unknown, where: Where): Reads {
    if (typeof value === "string")
      return bindingsIn(value, where).reduce((reads, one) => reads | use(one, !ONE_BINDING.test(value), where), 0n);
    if (!hasMembers(value)) return 0n;
    return Object.values(value).reduce<Reads>((reads, item) => reads | consume(item, where), 0n);
  }

  /** A binding that stands alone hands its value on as it is. */
  function handedOn(binding: Binding | undefined, where: Where): Built {
    if (!binding) return {};
    const { source, path, optional } = binding;
    if (!forNulls) return { is: [{ source, path }] };
    const notNull = checked
      .filter((place) => place.source === source && path.every((step, at) => step === place.path[at]))
      .map((place) => place.path.slice(path.length).join("."));
    if (!optional) return { is: [{ source, path, notNull }] };
    const nullWith = [...parentsOf(binding), binding]
      .filter((place) => !isChecked(place))
      .reduce((reads, place) => reads | ledger.read(place, "value", where), 0n);
    return { is: [{ source, path, notNull: ["", ...notNull] }], nullWith: positionsOf(nullWith) };
  }

  function sketch(template: unknown, where: Where): Sketch {
    const objects: Composite[] = [];
    function build(value: unknown): Built {
      if (typeof value === "string" && ONE_BINDING.test(value)) return handedOn(bindingsIn(value, where)[0], where);
      if (typeof value === "string") return { from: positionsOf(consume(value, where)) };
      if (!hasMembers(value)) return {};
      const fields = Object.entries(value).map(([key, item]) => ({ key, value: build(item) }));
      return { objects: [objects.push({ fields }) - 1] };
    }
    return { value: build(template), objects };
  }

  for (const stage of script.stages) {
    const where = { stage: stage.name };
    const [condition] = bindingsIn(stage.when ?? "", where);
    // A condition looks at a value and at whether it is empty, but not inside it.
    const under = condition ? ledger.read({ ...condition, path: [...condition.path, LENGTH] }, "value", where) : 0n;
    if (condition && !stage.when?.startsWith("!")) checked = [...parentsOf(condition), condition];
    const target = stage.call === undefined ? undefined : keyOf(stage.call);
    if (stage.call?.startsWith("functions.")) {
      const inputs = [sketch(stage.input, where)];
      const callee = stage.call.slice("functions.".length);
      const source = ledger.calls.push({ function: callee, inputs, under: positionsOf(under), ...where }) - 1;
      ledger.throws |= ledger.read({ source, path: [] }, "throws", where);
      ledger.sends |= ledger.read({ source, path: [] }, "sends", where);
      sources.set(stage.name, source);
    } else {
      ledger.sends |= under | consume([stage.input, stage.instructions], where);
      if (target) sources.set(stage.name, ledger.calls.push({ operation: target.key, ...where }) - 1);
    }
    checked = [];
  }

  if (script.output !== undefined) return ledger.close(sketch(script.output, {}));
  const source = sources.get(script.stages.at(-1)?.name ?? "");
  return ledger.close({ value: source === undefined ? {} : { is: [{ source, path: [] }] } });
}
