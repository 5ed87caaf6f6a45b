// Finds the rules whose selectors match an element.
import { compile, type Options } from "css-select";
import { isTraversal, parse, type Selector, SelectorType } from "css-what";
import { COUNTED_SIBLINGS } from "../../limits.ts";
import { type Element, ownText } from "../markup.ts";
import type { Rule } from "./rules.ts";

type Node = Element | string;

export interface Match extends Rule {
  specificity: number;
  order: number;
  /** Set if the rule is for a part of the element, such as `before`. */
  part: string | undefined;
}

interface Entry extends Match {
  keys: string[];
  matches(element: Element): boolean;
}

/** The prefixes of keys. */
const [OWN, ANCESTOR] = ["own ", "ancestor "];

const isTag = (node: Node) => typeof node !== "string";
const TOO_MANY_SIBLINGS = new Error("Counting these siblings for each of them would take too long.");

function getSiblings(node: Node): Node[] {
  const siblings = (isTag(node) && node.parent?.children) || [node];
  if (siblings.length > COUNTED_SIBLINGS) throw TOO_MANY_SIBLINGS;
  return siblings;
}

const options: Options<Node, Element> = {
  relativeSelector: false,
  // Nobody is using the page.
  pseudos: Object.fromEntries(["focus", "focus-within", "focus-visible", "target"].map((name) => [name, () => false])),
  adapter: {
    isTag,
    getName: ({ name }) => name,
    getParent: ({ parent }) => (parent?.parent ? parent : null),
    getChildren: (node) => (isTag(node) ? node.children : []),
    getSiblings,
    prevElementSibling: (node) => (isTag(node) && node.previous) || null,
    getText: (node) => (isTag(node) ? ownText(node) : node),
    getAttributeValue: ({ attributes }, name) => attributes[name],
    hasAttrib: ({ attributes }, name) => attributes[name] !== undefined,
    removeSubsets: (nodes) => nodes,
  },
};

/** Counts ids, then classes, then types (Selectors Level 4, "Calculating a selector's specificity"). */
const specificityOf = (selector: Selector[]): number =>
  selector.reduce((sum, part) => {
    if (part.type === SelectorType.Tag) return sum + 1;
    if (part.type === SelectorType.Attribute) return sum + (part.name === "id" && part.ignoreCase ? 1e6 : 1e3);
    if (part.type !== SelectorType.Pseudo || part.name === "where") return sum;
    return sum + (Array.isArray(part.data) ? Math.max(...part.data.map(specificityOf)) : 1e3);
  }, 0);

/** Returns the types and attribute values that a selector asks of the element itself, and of its ancestors. */
function keysOf(selector: Selector[]): string[] {
  const keys = [""];
  let place: string | undefined = OWN;
  for (const part of selector.toReversed()) {
    if (isTraversal(part)) place = /^(child|descendant)$/.test(part.type) ? ANCESTOR : undefined;
    else if (place && part.type === SelectorType.Tag) keys.push(place + part.name.toLowerCase());
    else if (place && part.type === SelectorType.Attribute && /^(equals|element)$/.test(part.action))
      keys.push(place + part.value.toLowerCase());
  }
  return keys;
}

const isPart = (part: Selector) => part.type === SelectorType.PseudoElement;

function compileRule(rule: Rule, order: number): Entry[] {
  const entry = (selector: Selector[], required: Selector[]): Entry => ({
    ...rule,
    order,
    specificity: specificityOf(selector),
    part: selector.find(isPart)?.name,
    keys: keysOf(selector),
    matches: compile<Node, Element>([[...required, { type: SelectorType.Universal, namespace: null }]], options),
  });
  try {
    return parse(rule.selectors).map((selector) => {
      const whole = selector.filter((part) => !isPart(part));
      try {
        return entry(selector, whole);
      } catch {
        // A pseudo-class is unknown to the library, so the rule may hold for whatever the rest matches.
        const rest = whole.filter(({ type }) => type !== SelectorType.Pseudo);
        return { ...entry(selector, rest), isConditional: true };
      }
    });
  } catch {
    // Browsers also skip a rule whose selector is not valid.
    return [];
  }
}

function tryOn(element: Element, entry: Entry): Match | [] {
  try {
    return entry.matches(element) ? entry : [];
  } catch (error) {
    if (error !== TOO_MANY_SIBLINGS) throw error;
    return { ...entry, isConditional: true };
  }
}

/** Files each rule under the rarest of its keys, so that an element is tried against few rules of a large sheet. */
export function indexRules(rules: Rule[]): (element: Element) => Match[] {
  const entries = rules.flatMap(compileRule);
  if (entries.length === 0) return () => [];
  const uses = Map.groupBy(
    entries.flatMap(({ keys }) => keys),
    (key) => key,
  );
  const usesOf = (key: string) => uses.get(key)?.length ?? 0;
  const byKey = Map.groupBy(entries, ({ keys }) => keys.reduce((a, b) => (usesOf(b) <= usesOf(a) ? b : a)));

  function filedUnder(place: string, { name, attributes }: Element): Entry[] {
    const values = Object.values(attributes).flatMap((value = "") => [value, ...value.split(/\s+/)]);
    return [...new Set([name, ...values])].flatMap((key) => byKey.get(place + key.toLowerCase()) ?? []);
  }
  const passedOn = new Map<Element, Entry[]>();
  function fromAncestors({ parent }: Element): Entry[] {
    if (!parent) return byKey.get("") ?? [];
    const known = passedOn.get(parent);
    if (known) return known;
    const [outer, own] = [fromAncestors(parent), filedUnder(ANCESTOR, parent)];
    const all = own.length > 0 ? [...new Set([...outer, ...own])] : outer;
    passedOn.set(parent, all);
    return all;
  }
  return (element) =>
    [...fromAncestors(element), ...filedUnder(OWN, element)].flatMap((entry) => tryOn(element, entry));
}
