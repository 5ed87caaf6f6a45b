// Names a part of an operation's input or output, such as `api.finance.pay.input.body.lines`, so that a model can ask for
// what a signature left out.
import { keysOfPath } from "../../platform/field-paths.ts";
import type { Held } from "../holdings.ts";

export interface Part {
  held: Held;
  side: "input" | "output";
  keys: string[];
  /** How many of the part's fields or alternatives to skip. */
  from: number;
}

const PART = /^\.(input|output)([.[].*?)?(?:@(\d{1,9}))?$/s;

export const isNamed = ({ name, reference }: Held, text: string | undefined): boolean =>
  text === name || text === reference;

/** Returns the part that a text names, or undefined if it names none of anything held. */
export function findPart(all: Held[], text: string): Part | undefined {
  for (const held of all) {
    const name = [held.name, held.reference].find((each) => text.startsWith(`${each}.`));
    const [, side, path = "", from = 0] = (name && PART.exec(text.slice(name.length))) || [];
    if (side === "input" || side === "output") return { held, side, keys: keysOfPath(path), from: Number(from) };
  }
  return undefined;
}
