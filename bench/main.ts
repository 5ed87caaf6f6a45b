// `npm run bench` runs every part, and `npm run bench -- reads` just that one. docs/performance.md has the method.

import { availableParallelism, cpus } from "node:os";
import { fileURLToPath } from "node:url";
import { listening } from "../test/support/processes.ts";
import { approving, busyDeciding, listing, slowApproving } from "./approvals.ts";
import { bytes } from "./bytes.ts";
import { capacity } from "./capacity.ts";
import { shapes, verdicts } from "./changes.ts";
import { features } from "./features/main.ts";
import { memory, start } from "./footprint.ts";
import { importing } from "./import.ts";
import { jobs } from "./jobs.ts";
import { knowledge } from "./knowledge.ts";
import { crowd, large } from "./large.ts";
import { log } from "./log.ts";
import { metrics } from "./metrics.ts";
import { nodes } from "./nodes.ts";
import { reads, slowReads } from "./reads.ts";
import { runs } from "./runs.ts";
import { scale } from "./scale.ts";
import { search } from "./search.ts";
import { slowRuns } from "./slow-runs.ts";
import { travel } from "./travel.ts";
import { waiting } from "./waiting.ts";

const parts = {
  reads,
  "slow-reads": slowReads,
  large,
  crowd,
  runs,
  "slow-runs": slowRuns,
  waiting,
  jobs,
  search,
  bytes,
  travel,
  import: importing,
  shapes,
  verdicts,
  start,
  scale,
  memory,
  log,
  metrics,
  ...features,
  knowledge,
  capacity,
  approving,
  "slow-approving": slowApproving,
  "busy-deciding": busyDeciding,
  listing,
  nodes,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}`);
const system = await listening(process.execPath, [fileURLToPath(new URL("system.ts", import.meta.url))]);
try {
  for (const name of chosen) await parts[name](system);
} finally {
  await system.stop();
}
