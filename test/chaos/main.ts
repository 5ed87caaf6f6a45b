// npm run chaos -- [--short] [--seed TEXT] [--only NAME] [--writes COUNT]. See docs/reference/testing.md.
import { randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder } from "../support/programs.ts";
import { tryJudge } from "./doctored.ts";
import { canFillDisk } from "./faults.ts";
import { PROMISES } from "./judge.ts";
import { drillsOf, stormsOf, USUAL_WRITES } from "./plan.ts";
import { seeded } from "./random.ts";
import { recordOf } from "./scenario.ts";
import { startPostgres } from "./stores.ts";
import { summaryOf, tally } from "./summary.ts";

const TOLD = 5;

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const text = { type: "string" };
const { values } = parseArgs({ options: { short: { type: "boolean" }, seed: text, only: text, writes: text } });
const { short, only, seed = short ? "1" : String(randomInt(1e9)) } = values;
const writeCount = Number(values.writes ?? USUAL_WRITES);
if (!(writeCount >= 1000) || (short && values.writes)) refuse("--writes takes a number from 1000, and no --short.");
const boundMinutes = short ? 5 : 15 * Math.max(1, writeCount / USUAL_WRITES / 2);

await using stack = new AsyncDisposableStack();
const shared = {};
const drills = drillsOf(short, () => (shared.postgres ??= startPostgres(stack)));
const storms = stormsOf(short, writeCount);
const scenarios = { ...storms, ...drills };

function verdictOn(record) {
  const { findings } = record;
  const lines = findings ?? summaryOf(record);
  let passed = true;
  for (const [promise, judge] of Object.entries(PROMISES)) {
    const broken = [...new Set(judge(record))];
    passed &&= broken.length === 0;
    if (findings && broken.length === 0) continue;
    lines.push(
      `${broken.length === 0 ? "kept  " : "BROKEN"} ${promise}`,
      ...broken.slice(0, TOLD).map((each) => `         ${each}`),
    );
  }
  if (!passed) {
    const file = join(scratchFolder("chaos-record"), "record.json");
    writeFileSync(file, JSON.stringify(record));
    return { passed, lines: [...lines, `The record is in ${file}`] };
  }
  // A drill leaves too small a record to falsify.
  if (findings) return { passed, lines: [...lines, "kept   Every promise of the other scenarios"] };
  const { count, missed } = tryJudge(record);
  lines.push(
    `The judge caught ${count - missed.length} of ${count} doctored records`,
    ...missed.map((each) => `MISSED ${each}`),
  );
  return { passed: missed.length === 0, lines };
}

const interrupted = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupted.abort());

async function judged(name) {
  const scenario = scenarios[name];
  if (name === "disk" && !canFillDisk())
    return console.log(
      `\n${scenario.title}\n  NOT RUN: a full disk is made with prlimit (util-linux, on Linux), which is not here.`,
    );
  const started = performance.now();
  const bound = AbortSignal.any([interrupted.signal, AbortSignal.timeout(boundMinutes * 60_000)]);
  const { passed, lines } = await recordOf(scenario, seeded(`${seed} ${name}`), bound)
    .then(verdictOn)
    .catch((error) => ({ passed: false, lines: [`BROKEN The run did not finish: ${error.error ?? error.stack}`] }));
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const faults = scenario.faults ? [`Faults: ${tally(scenario.faults.map((fault) => fault.name))}`] : [];
  console.log([`\n${scenario.title} (${seconds} s)`, ...faults, ...lines].join("\n  "));
  if (!passed) process.exitCode = 1;
}

if (only !== undefined && !Object.hasOwn(scenarios, only))
  refuse(`--only takes one of ${Object.keys(scenarios).join(", ")}.`);
const size = short ? "--short " : values.writes ? `--writes ${writeCount} ` : "";
console.log(`Seed ${seed}. To make the same choices again: npm run chaos -- ${size}--seed ${seed}`);
const chosen = (group) => Object.keys(group).filter((name) => (only ? name === only : !group[name].onlyByName));
// Drills and the short form mostly wait for starts and leases, so they share that time.
await Promise.all(chosen(short ? scenarios : drills).map(judged));
// No storm keeps two cores busy, so long ones run side by side too.
if (writeCount > USUAL_WRITES) await Promise.all(chosen(storms).map(judged));
else if (!short) await Array.fromAsync(chosen(storms), judged);
