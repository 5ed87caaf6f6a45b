import { createHash } from "node:crypto";

/** A number in [0, 1) for each label. So a seed fixes every choice, in whatever order the processes come to them. */
export function seeded(seed) {
  const chance = (label) => createHash("sha256").update(`${seed} ${label}`).digest().readUInt32BE() / 2 ** 32;
  return {
    chance,
    pick: (label, items) => items[Math.floor(chance(label) * items.length)],
    /** One key of an object whose values are weights. */
    weighted(label, weights) {
      let left = chance(label) * Object.values(weights).reduce((sum, weight) => sum + weight);
      return Object.keys(weights).find((key) => {
        left -= weights[key];
        return left < 0;
      });
    },
  };
}
