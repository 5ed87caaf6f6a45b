import type { Outputs } from "../api.ts";

export const runTitle = ({ kind, name }: Pick<Outputs["runs"]["get"], "kind" | "name">): string =>
  name === null ? "Code" : `${kind}s.${name}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${(ms / 1000).toFixed(1)} s`;
  const hours = ms / 3_600_000;
  if (hours < 2) return `${Math.round(ms / 60_000)} min`;
  return hours < 48 ? `${hours.toFixed(1)} h` : `${(hours / 24).toFixed(1)} days`;
}
