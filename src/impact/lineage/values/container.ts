// Creates containers and reaches their slots.
import { BOTTOM, type Cell, type Container, type Origin, UNSET, type Value } from "./domain.ts";
import { exactly, join } from "./value.ts";

export function createContainer(kind: Container["kind"], origin?: Origin): Container {
  const exists = origin?.parent?.exists ?? { value: BOTTOM };
  const cell = () => ({ value: BOTTOM, exists });
  return { kind, exists, origin, fields: new Map(), others: cell(), base: cell(), keys: cell(), isSummary: false };
}

/** Returns the data that a read falls through to where the code has set no field. */
export const baseOf = (container: Container): Value =>
  container.origin ? join([exactly(container), container.base.value]) : container.base.value;

/** Returns the cell of a field, and creates it as UNSET on first use. */
export function fieldCell(container: Container, key: string): Cell {
  const cell = container.fields.get(key) ?? { value: exactly(UNSET), exists: container.exists };
  container.fields.set(key, cell);
  return cell;
}
