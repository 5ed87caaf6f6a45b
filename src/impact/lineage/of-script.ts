import { hasMembers } from "../../platform/numbers.ts";
import { Ledger, positionsOf, type Reads } from "./ledger.ts";
import type { Built, Composite, KeyOf, Lineage, Place, Sketch, Where } from "./lineage.ts";
import { ELEMENT, LENGTH, stepOf } from "./lineage.ts";

interface Script {
  stages: { name: string; when?: string; call?: string; input?: unknown; instructions?: string }[];
  output?: unknown;
}

const BINDING = /\{\{([^{}]*)\}\}/g;
const ONE_BINDING = /^\{\{([^{}]*)\}\}$/;

export function lineageOfScript(script: Script, keyOf: KeyOf): Lineage {
  const ledger = new Ledger();
  const sources = new Map<string, Place["source"]>([["input", "input"]]);

  /** Naming a path reads it. The output of a model is at no place. */
  function name(binding: string, where: Where): Place | undefined {
    const text = binding.trim();
    const [first = "", ...keys] = text.replace(/^!\s*|\?$/g, "").match(/[^.[\]]+/g) ?? [];
    const source = sources.get(first);
    if (source === undefined) return undefined;
    const place = { source, path: keys.map((key) => (/^\d+$/.test(key) ? ELEMENT : stepOf(key))) };
    const read = keys.length > 0 ? ledger.read(place, "value", where) : 0n;
    if (!text.endsWith("?")) ledger.throws |= read;
    return place;
  }

  const placesIn = (text: string, where: Where) =>
    Array.from(text.matchAll(BINDING)).flatMap(([, binding = ""]) => name(binding, where) ?? []);

  function consume(value: unknown, where: Where): Reads {
    if (typeof value === "string")
      return placesIn(value, where).reduce((reads, place) => reads | ledger.read(place, "whole", where), 0n);
    if (!hasMembers(value)) return 0n;
    return Object.values(value).reduce<Reads>((reads, item) => reads | consume(item, where), 0n);
  }

  function sketch(template: unknown, where: Where): Sketch {
    const objects: Composite[] = [];
    function build(value: unknown): Built {
      if (typeof value === "string")
        return ONE_BINDING.test(value) ? { is: placesIn(value, where) } : { from: positionsOf(consume(value, where)) };
      if (!hasMembers(value)) return {};
      const fields = Object.entries(value).map(([key, item]) => ({ key, value: build(item) }));
      return { objects: [objects.push({ fields }) - 1] };
    }
    return { value: build(template), objects };
  }

  for (const stage of script.stages) {
    const where = { stage: stage.name };
    // A condition looks at a value and at whether it is empty, but not inside it.
    const under = placesIn(stage.when ?? "", where).reduce(
      (reads, { source, path }) => reads | ledger.read({ source, path: [...path, LENGTH] }, "value", where),
      0n,
    );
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
  }

  if (script.output !== undefined) return ledger.close(sketch(script.output, {}));
  const source = sources.get(script.stages.at(-1)?.name ?? "");
  return ledger.close({ value: source === undefined ? {} : { is: [{ source, path: [] }] } });
}
