/**
 * A row with a stable React key. Fields keep their text in their own state, so the key must survive moves and removals.
 * Giving a row a new key resets its fields.
 */
export interface Keyed<Value> {
  key: number;
  value: Value;
}

let lastKey = 0;

export const keyed = <Value>(value: Value): Keyed<Value> => ({ key: ++lastKey, value });

export const unkeyed = <Value>(list: Keyed<Value>[]): Value[] => list.map(({ value }) => value);

export const replaceRow = <Value>(list: Keyed<Value>[], key: number, value: Value): Keyed<Value>[] =>
  list.map((row) => (row.key === key ? { key, value } : row));
