export interface Link {
  function: string;
  /** The output path that is built from the field; null when the function would throw, or makes a call with it. */
  output: string | null;
}

/** Links joined without copying, so that a chain of any depth costs one step to extend. */
export type Chain = Link | { near: Chain; far: Chain } | undefined;

export const extend = (near: Chain, far: Chain): Chain => (near && far ? { near, far } : (near ?? far));

/** The links, nearest first, with each function once. */
export function linksOf(chain: Chain): Link[] {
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
