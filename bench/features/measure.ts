// Times features in an organization of the usual size, and in one with ten times as much of everything.
import { inTurns, longestCallDuring, median, report } from "../measure.ts";

/** Another agent reads every few milliseconds while `work` runs. Gives the longest that one of its reads took. */
const longestRead = ({ bystander }, work) => longestCallDuring(work, bystander.read, { gapMs: 10 });

async function once(org, { first, run, last }, round) {
  const prepared = await first?.(org, round);
  const result = { ms: 0, bytes: undefined };
  const heldUp = await longestRead(org, async () => {
    const started = performance.now();
    result.bytes = (await run(org, round, prepared))?.bytes;
    result.ms = performance.now() - started;
  });
  await last?.(org);
  return { ...result, heldUp };
}

export async function measureFeatures(where, [large, usual], features, rounds) {
  for (const [name, given] of Object.entries(features)) {
    const feature = typeof given === "function" ? { run: given } : given;
    const done = new Map([
      [large, 0],
      [usual, 0],
    ]);
    const results = await inTurns([large, usual], rounds, (org) =>
      once(org, feature, done.set(org, done.get(org) + 1).get(org) - 1),
    );
    const [many, few] = results.map((all) => median(all.map(({ ms }) => ms)));
    const { bytes } = results[0].at(-1);
    const notes = [
      `a read waits ${Math.round(median(results[0].map(({ heldUp }) => heldUp)))} ms`,
      ...(bytes ? [`${Math.round(bytes / 1024)} KB`] : []),
    ];
    report(`${where}: ${name} (${notes.join(", ")}), ms`, many, ["at the usual size", few], { atMost: 10 });
  }
}
