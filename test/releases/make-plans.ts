// `node test/releases/make-plans.ts CHECKOUT` has release 0.1.0, checked out in CHECKOUT, plan built-ins' writes. Never
// edit what it made: test/waiting-plans.test.ts checks that those writes can still be sent.
import { writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { offlineTarget, PLANS_FILE, WRITES } from "./plans.ts";

const { connectors } = await import(resolve(process.argv[2], "src/integrations/registry.ts"));
const { config: destination, ...target } = offlineTarget();
const plans = await Array.fromAsync(WRITES, ([kind, tool, input]) =>
  connectors[kind].guard({ tool, arguments: input }, { ...target, destination }, "wr_waiting"),
);
writeFileSync(PLANS_FILE, gzipSync(JSON.stringify(plans)), { flag: "wx" });
