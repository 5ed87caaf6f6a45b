import type { Outputs } from "../api.ts";

export const runTitle = ({ kind, name }: Outputs["runs"]["list"]["items"][number]): string =>
  name === null ? "Code" : `${kind}s.${name}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000).toLocaleString("en")} min`;
}
