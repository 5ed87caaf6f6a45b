import type { UnderWay } from "../platform/under-way.ts";
import type { RunServices } from "../runs/services.ts";

export interface TriggerServices extends RunServices {
  /** What triggers have begun on this node: their looks, and their runs. */
  triggered: UnderWay;
  /** By trigger, the unsigned deliveries that this node has counted and not stored yet. */
  unsigned: Map<string, { times: number; at: number; reason: string }>;
}
