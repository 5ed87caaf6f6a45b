/** Returns a function that lists what was added to a map or set since the function was made or last called. */
export function watchAdditions<Item>(collection: Iterable<Item> & { size: number }) {
  let seen = collection.size;
  return (): Item[] => {
    const added = seen === collection.size ? [] : [...collection].slice(seen);
    seen = collection.size;
    return added;
  };
}
