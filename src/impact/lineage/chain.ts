/** A function through which a field reaches the resource that is being traced. */
export interface Link {
  function: string;
  /** The output that is built from the field. Null if the function would throw without it, or makes a call with it. */
  output: string | null;
}

/** A rope of links. Two chains are joined without copying, so extending a chain of any length takes one step. */
export type Chain = Link | { near: Chain; far: Chain } | undefined;

export const concatChains = (near: Chain, far: Chain): Chain => (near && far ? { near, far } : (near ?? far));

/** Flattens a chain into its links, nearest first, with each function listed once. */
export function flattenChain(chain: Chain): Link[] {
  const links = new Map<string, Link>();
  const seen = new Set<Chain>();
  for (const stack = [chain]; stack.length > 0; ) {
    const part = stack.pop();
    if (!part || seen.has(part)) continue;
    seen.add(part);
    if ("near" in part) stack.push(part.far, part.near);
    else if (!links.has(part.function)) links.set(part.function, part);
  }
  return [...links.values()];
}
