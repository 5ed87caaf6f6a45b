// Gives each paragraph the number that Word shows (17.9). A paragraph names a list instance (`num`), which names a
// definition (`abstractNum`). All instances of one definition share one count, unless an instance overrides the start.
import { listNumber } from "../list-numbers.ts";
import { childAt, childrenOf, type Element } from "../markup.ts";
import { isOn, numberAt, type StyleChain, valueAt } from "./styles.ts";

const LEVELS = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const LABEL_LENGTH = 200;
export const BULLET = "-";

interface Level {
  rules: Element | undefined;
  start: number;
  /** The instance sets the count to `start` when it first uses this level. */
  restarts: boolean;
}

interface List {
  levels: Level[];
  /** The last number of each level, which is undefined until the level is used and after it restarts. */
  counts: (number | undefined)[];
}

const withAttribute = (elements: Element[], name: string) =>
  new Map(elements.map((each) => [each.attributes[name], each]));

function readLists(root: Element | undefined, chainOf: StyleChain): Map<string | undefined, List> {
  const definitions = withAttribute(childrenOf(root, "abstractNum"), "abstractNumId");
  const instances = withAttribute(childrenOf(root, "num"), "numId");
  const definitionOf = (instance: Element | undefined) => definitions.get(valueAt(instance, "abstractNumId"));
  const counts = new Map<Element | undefined, List["counts"]>();

  function readList(instance: Element): List {
    // A definition can be a mere link to a list style, whose own definition has the levels.
    const [style] = chainOf(valueAt(definitionOf(instance), "numStyleLink"));
    const linked = style && definitionOf(instances.get(valueAt(style, "pPr", "numPr", "numId")));
    const definition = linked ?? definitionOf(instance);
    const own = withAttribute(childrenOf(definition, "lvl"), "ilvl");
    const overrides = withAttribute(childrenOf(instance, "lvlOverride"), "ilvl");
    const levels = LEVELS.map(String).map((depth) => {
      const rules = childAt(overrides.get(depth), "lvl") ?? own.get(depth);
      const override = numberAt(overrides.get(depth), "startOverride");
      const start = override ?? numberAt(rules, "start") ?? numberAt(own.get(depth), "start") ?? 0;
      return { rules, start, restarts: override !== undefined };
    });
    const shared = counts.get(definition) ?? [];
    counts.set(definition, shared);
    return { levels, counts: shared };
  }
  return new Map(instances.entries().map(([id, instance]) => [id, readList(instance)]));
}

function advance({ levels, counts }: List, used: number): void {
  for (const [depth, level] of levels.entries()) {
    const count = level.restarts ? undefined : counts[depth];
    if (depth <= used) {
      // A level that is skipped counts as used, so 1.1 with no 1 before it is followed by 2.
      counts[depth] = count === undefined ? level.start : count + Number(depth === used);
      level.restarts = false;
    } else if (used < (numberAt(level.rules, "lvlRestart") ?? depth)) counts[depth] = undefined;
  }
}

/** Returns a level's format. Word 2010 and later put a custom format, such as 001, in a choice with a fallback. */
function formatOf(rules: Element | undefined): { name: string; digits: number } {
  const custom = childAt(rules, "AlternateContent", "Choice", "numFmt") ?? childAt(rules, "numFmt");
  const digits = /^0{1,9}1,/.exec(custom?.attributes.format ?? "")?.[0].length ?? 1;
  return { name: custom?.attributes.val ?? "decimal", digits: digits - 1 };
}

function label({ levels, counts }: List, depth: number): string {
  const rules = levels[depth]?.rules;
  if (formatOf(rules).name === "bullet") return BULLET;
  const pattern = childAt(rules, "lvlText") ? (valueAt(rules, "lvlText") ?? "") : `%${depth + 1}.`;
  const text = pattern.slice(0, LABEL_LENGTH).replace(/%([1-9])/g, (_, place) => {
    const level = levels[place - 1];
    const { name, digits } = formatOf(level?.rules);
    if (name === "bullet") return "";
    // Legal numbering writes every level in digits: Article II has Section 2.01.
    const isLegal = isOn(childAt(rules, "isLgl")) && name !== "decimalZero" && name !== "none";
    return listNumber(counts[place - 1] ?? level?.start ?? 0, isLegal ? "decimal" : name).padStart(digits, "0");
  });
  if (isOn(childAt(rules, "rPr", "vanish"))) return "";
  return (isOn(childAt(rules, "rPr", "caps")) ? text.toUpperCase() : text).trim();
}

/** Indents from the first level whose numbers look like those of a higher one, as nothing else tells them apart. */
function indent({ levels }: List, depth: number): string {
  const looks = levels
    .slice(0, depth + 1)
    .map(({ rules }) => `${formatOf(rules).name} ${valueAt(rules, "lvlText")?.replace(/%\d/g, "%")}`);
  return new Set(looks).size < looks.length ? "  ".repeat(depth) : "";
}

/** Returns a function that gives a paragraph's number, or "". Call it once for each paragraph, in order. */
export function startNumbering(root: Element | undefined, chainOf: StyleChain): (paragraph: Element) => string {
  const lists = readLists(root, chainOf);
  return (paragraph) => {
    const styles = chainOf(valueAt(paragraph, "pPr", "pStyle"));
    const id = [paragraph, ...styles].map((each) => valueAt(each, "pPr", "numPr", "numId")).find(Boolean);
    const list = id && id !== "0" && lists.get(id);
    if (!list) return "";
    // A level can name the style that it belongs to, which outranks the level that the style names.
    const levelOf = (style: Element) => {
      const linked = list.levels.findIndex(({ rules }) => valueAt(rules, "pStyle") === style.attributes.styleId);
      return linked >= 0 ? linked : numberAt(style, "pPr", "numPr", "ilvl");
    };
    const depth = numberAt(paragraph, "pPr", "numPr", "ilvl") ?? styles.map(levelOf).find(Number.isInteger) ?? 0;
    if (!list.levels[depth]?.rules) return "";
    advance(list, depth);
    const number = label(list, depth);
    return number && number !== BULLET ? indent(list, depth) + number : number;
  };
}
