import type { UnderWay } from "../platform/under-way.ts";
import type { RunServices } from "../runs/services.ts";

export interface TriggerServices extends RunServices {
  /** What triggers have begun on this node: their looks, and their runs. */
  triggered: UnderWay;
}
