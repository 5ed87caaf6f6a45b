import type { Held } from "../holdings.ts";

export async function search(held: Held[], query: string, count: number): Promise<Held[]> {
  const words = query.toLowerCase().split(/\s+/);
  return held
    .filter(({ name, summary }) => words.every((word) => `${name} ${summary}`.toLowerCase().includes(word)))
    .slice(0, count);
}
