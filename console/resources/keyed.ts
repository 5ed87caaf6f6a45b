/** Fields keep their own text, so a row needs a key that outlives moves and removals. A new key starts it afresh. */
export interface Keyed<Value> {
  key: number;
  value: Value;
}

let lastKey = 0;

export const keyed = <Value>(value: Value): Keyed<Value> => ({ key: ++lastKey, value });

export const unkeyed = <Value>(list: Keyed<Value>[]): Value[] => list.map(({ value }) => value);

export const replacing = <Value>(list: Keyed<Value>[], key: number, value: Value): Keyed<Value>[] =>
  list.map((row) => (row.key === key ? { key, value } : row));
