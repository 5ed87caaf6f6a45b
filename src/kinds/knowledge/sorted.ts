// Looks into lists by the order of their values.

/** Returns the middle value, or the higher of the two in the middle. */
export const median = (values: number[]): number | undefined => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Returns how many items at the start of a sorted list pass a test, by binary search. */
export function countLeading<Item>(sorted: Item[], passes: (item: Item) => boolean): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = sorted[middle];
    if (item !== undefined && passes(item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
