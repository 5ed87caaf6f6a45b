// The names of operations and functions as tools. A client adds a prefix of its own, and the whole must fit in 64
// characters. A name depends only on its operation, so it stays the same when grants change.
import { hash } from "node:crypto";
import type { Held } from "../holdings.ts";

const MAX_LENGTH = 46;
const MIN_CONNECTION_LENGTH = 10;
const HASH_LENGTH = 6;
const LONG_HASH_LENGTH = 20;

/** Leaves out words from the middle. The verb is in the first two, and the last ones say what it acts on. */
function shortenOperation(operation: string, room: number): string {
  if (operation.length <= room) return operation;
  const words = operation.split(/(?<=[a-z\d])(?=[A-Z_])/);
  const start = words.slice(0, 2).join("");
  const end = words
    .map((_, index) => words.slice(index + 2).join(""))
    .find((rest) => rest && start.length + rest.length < room);
  if (end) return `${start}_${end.replace(/^_/, "")}`;
  const half = Math.floor(room / 2);
  return operation.slice(0, half) + operation.slice(half - room);
}

/** Turns `finance.getInvoice` into `finance__getInvoice`. A name that is too long or has a `$` ends in a hash. */
function toolNameOf(reference: string, hashLength: number): string {
  const whole = reference.replace(".", "__");
  if (whole.length <= MAX_LENGTH && !whole.includes("$")) return whole;
  const [connection = "", operation = ""] = reference.replaceAll("$", "_").split(".");
  const room = MAX_LENGTH - "__-".length - hashLength;
  const start = connection.slice(0, Math.max(MIN_CONNECTION_LENGTH, room - operation.length));
  const ending = hash("sha256", reference).slice(0, hashLength);
  // No operation's name has a hyphen, so this cannot be another operation's whole name.
  return `${start}__${shortenOperation(operation, room - start.length)}-${ending}`;
}

const named = new WeakMap<Held[], Map<string, Held>>();

/** Returns what is held by its tool's name. Names that would collide all get a longer hash. */
export function byToolName(held: Held[]): Map<string, Held> {
  const known = named.get(held);
  if (known) return known;
  const tools = new Map<string, Held>();
  for (const [name, sharing] of Map.groupBy(held, ({ reference }) => toolNameOf(reference, HASH_LENGTH)))
    for (const each of sharing)
      tools.set(sharing.length > 1 ? toolNameOf(each.reference, LONG_HASH_LENGTH) : name, each);
  named.set(held, tools);
  return tools;
}

/**
 * The reference for a full name, written as `finance__getInvoice` or `finance.getInvoice`. The operation need not be
 * held or even exist: the gate checks that, and logs the refusal.
 */
export function referenceOfFullName(name: string): string | undefined {
  const parts = /^([a-z][a-z0-9]*(?:_[a-z0-9]+)*)(?:__|\.)([\w$]{1,200})$/.exec(name.length <= 262 ? name : "");
  return parts ? `${parts[1]}.${parts[2]}` : undefined;
}

/** Finds what is held by its tool's name or by its full name. */
export function findByToolName(held: Held[], name: string): Held | undefined {
  const listed = byToolName(held).get(name);
  if (listed) return listed;
  const reference = referenceOfFullName(name);
  return held.find((each) => each.reference === reference);
}
