// npm run chaos -- [--short] [--seed TEXT] [--only postgres|sqlite|disk]. See docs/reference/testing.md.
import { randomInt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { scratchFolder } from "../support/programs.ts";
import { tryJudge } from "./doctored.ts";
import { canFillDisk, crashPostgres, fillDisk, killNode, killOnFullDisk, stopPostgres } from "./faults.ts";
import { PROMISES } from "./judge.ts";
import { seeded } from "./random.ts";
import { recordOf } from "./scenario.ts";

const TOLD = 5;

const { values } = parseArgs({
  options: { short: { type: "boolean" }, seed: { type: "string" }, only: { type: "string" } },
});
const { short, only, seed = short ? "1" : String(randomInt(1e9)) } = values;
const boundMinutes = short ? 5 : 15;
const sized = (whenShort, faults, rounds) =>
  short
    ? { writes: whenShort, faults: faults.slice(0, 2) }
    : { writes: 2000, faults: Array(rounds).fill(faults).flat() };

const scenarios = {
  postgres: {
    title: "Three nodes on PostgreSQL",
    engine: "postgres",
    nodes: 3,
    drains: true,
    ...sized(80, [killNode, crashPostgres, killNode, killNode, stopPostgres], 4),
  },
  sqlite: { title: "One node on SQLite", engine: "sqlite", nodes: 1, drains: !short, ...sized(60, [killNode], 15) },
  disk: {
    title: "One node on SQLite, with a full disk",
    engine: "sqlite",
    nodes: 1,
    ...sized(60, [fillDisk, killNode, killOnFullDisk], 4),
  },
};

const tally = (names) => [...Map.groupBy(names, String)].map(([name, { length }]) => `${length} ${name}`).join(", ");

function verdictOn(record) {
  const { calls, decisions, arrivals, writes, revocations, log, transfers, repeats } = record;
  const lines = [
    `Writes: ${tally(writes.map(({ status }) => status).sort())}`,
    `The upstream's manners: ${tally(arrivals.flatMap(({ manner }) => manner ?? []).sort())}`,
    `${arrivals.filter(({ key }) => key.startsWith("c")).length} writes of runs and ${transfers.length} of the identical payments arrived; ${repeats.length} repeats were confirmed`,
    `${calls.length} calls and ${decisions.length} decisions, with ${[...calls, ...decisions].filter(({ lost }) => lost).length} answers lost; ${revocations.length} revocations; ${log.length} log entries`,
  ];
  let passed = true;
  for (const [promise, judge] of Object.entries(PROMISES)) {
    const broken = [...new Set(judge(record))];
    passed &&= broken.length === 0;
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
  const faults = `Faults: ${tally(scenario.faults.map((fault) => fault.name))}`;
  console.log([`\n${scenario.title} (${seconds} s)`, faults, ...lines].join("\n  "));
  if (!passed) process.exitCode = 1;
}

if (only !== undefined && !Object.hasOwn(scenarios, only)) {
  console.error(`--only takes one of ${Object.keys(scenarios).join(", ")}.`);
  process.exit(2);
}
console.log(`Seed ${seed}. To make the same choices again: npm run chaos -- ${short ? "--short " : ""}--seed ${seed}`);
// The disk's scenario kills its node too, so in the short form it stands for both on SQLite.
const usual = Object.keys(scenarios).filter((name) => !(short && name === "sqlite" && canFillDisk()));
const chosen = only ? [only] : usual;
// The short form mostly waits for starts and leases, so its scenarios share that time.
await (short ? Promise.all(chosen.map(judged)) : Array.fromAsync(chosen, judged));
