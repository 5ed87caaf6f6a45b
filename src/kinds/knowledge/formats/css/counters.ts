// Keeps a page's counters (CSS Lists Level 3, section 4), and writes the text that the `content` property adds.
import type { CssNode } from "css-tree";
import { listNumber } from "../list-numbers.ts";
import type { Element } from "../markup.ts";
import type { Style, Styles } from "./cascade.ts";
import { nodesIn, parseValue } from "./rules.ts";

/** The values of `list-style-type`, with the names that `listNumber` has for them. */
const FORMATS = new Map(
  Object.entries({
    decimal: "decimal",
    "decimal-leading-zero": "decimalZero",
    "lower-alpha": "lowerAlphabetic",
    "lower-latin": "lowerAlphabetic",
    "upper-alpha": "upperAlphabetic",
    "upper-latin": "upperAlphabetic",
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "lower-greek": "lowerGreek",
    disc: "none",
    circle: "none",
    square: "none",
    none: "none",
  }),
);

interface Counter {
  value: number;
  /** The counter ends with this element. */
  scope: Element | undefined;
}

export interface Counters {
  /** Changes the counters as a style says. Call it in the order of the page. `element` is left out for a part. */
  count(style: Style, parent: Element | undefined, element?: Element): void;
  /** Returns the text for a value of `content`. */
  write(content: string, element: Element): string;
  leave(element: Element): void;
}

/** Reads a value such as `clause 4 item`. If a name is repeated, its last number counts. */
const changesIn = (list: string | undefined, usual: number) =>
  new Map(
    Array.from(list?.matchAll(/(\S+)(?:\s+([-+]?\d+))?/g) ?? [], ([, name = "", by]) => [name, Number(by ?? usual)]),
  );

const wordOf = (node: CssNode | undefined) =>
  node?.type === "String" ? node.value : node?.type === "Identifier" ? node.name : undefined;

export function startCounters({ warn }: Styles): Counters {
  /** The counters of each name, from the outermost to the innermost. */
  const stacks = new Map<string, Counter[]>();
  const endingWith = new Map<Element | undefined, Counter[][]>();
  const parsed = new Map<string, CssNode[]>();

  function create(name: string, scope: Element | undefined): Counter {
    const [stack, counter] = [stacks.get(name) ?? [], { value: 0, scope }];
    stack.push(counter);
    stacks.set(name, stack);
    const ending = endingWith.get(scope) ?? [];
    ending.push(stack);
    endingWith.set(scope, ending);
    return counter;
  }
  const innermost = (name: string) => stacks.get(name)?.at(-1);

  function inFormat(counter: Counter | undefined, type = "decimal"): string {
    if (!FORMATS.has(type)) warn("numbers");
    return listNumber(counter?.value ?? 0, FORMATS.get(type) ?? "decimal");
  }

  function textOf(node: CssNode, { attributes }: Element): string {
    if (node.type !== "Function") return node.type === "String" ? node.value : "";
    const [name = "", second, third] = nodesIn(node).flatMap((each) => wordOf(each) ?? []);
    if (node.name === "attr") return attributes[name] ?? "";
    if (node.name === "counter") return inFormat(innermost(name), second);
    if (node.name === "counters") return (stacks.get(name) ?? []).map((each) => inFormat(each, third)).join(second);
    if (node.name === "var") warn("numbers");
    return "";
  }

  return {
    count(style, parent, element) {
      for (const [name, value] of changesIn(style["counter-reset"], 0)) {
        // A counter goes on through the later siblings of its element, unless their parent has one of that name.
        const known = innermost(name);
        const counter = known && known.scope === parent ? known : create(name, (known && element) || parent);
        counter.value = value;
      }
      const current = (name: string) => innermost(name) ?? create(name, parent);
      for (const [name, step] of changesIn(style["counter-increment"], 1)) current(name).value += step;
      for (const [name, value] of changesIn(style["counter-set"], 0)) current(name).value = value;
    },
    write(content, element) {
      const nodes = parsed.get(content) ?? parseValue(content);
      parsed.set(content, nodes);
      // What follows a slash is for screen readers, and a sign in the private use area is an icon.
      const slash = nodes.findIndex(({ type }) => type === "Operator");
      const shown = slash < 0 ? nodes : nodes.slice(0, slash);
      return shown.map((node) => textOf(node, element).replace(/\p{Co}/gu, "")).join("");
    },
    leave(element) {
      for (const stack of endingWith.get(element) ?? []) stack.pop();
      endingWith.delete(element);
    },
  };
}
