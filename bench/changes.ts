// What it costs to watch shapes, and to work out verdicts.
import { fileURLToPath } from "node:url";
import { lineageOfFunction } from "../src/impact/lineage/of-function.ts";
import { verdictOf } from "../src/impact/verdicts.ts";
import { leanClient } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { callsPerSecond, interleaved, p50, report, timed } from "./measure.ts";

export async function shapes(system) {
  const program = fileURLToPath(new URL("half-watched.ts", import.meta.url));
  const product = await startCountersign(system.url, (data) => [program, data]);
  try {
    const both = await Array.fromAsync(["INV-4471", "INV-0000"], (id) => leanClient("2025-11-25", id)(product));
    for (const { read } of both) await callsPerSecond(read, 3000, 16);
    const [watched, unwatched] = await interleaved(both, 101, ({ read }) => p50(read, 21));
    report("A read with shape watching, p50 in ms", watched, ["without", unwatched], { atMost: 1.1 });
    const rates = await interleaved(both, 31, ({ read }) => callsPerSecond(read, 500, 16));
    report("Reads a second with it, 16 callers", rates[0], ["without", rates[1]], { atLeast: 0.91 });
    await Promise.all(both.map(({ close }) => close()));
  } finally {
    await product.stop();
  }
}

function functionVersion(name, called, body) {
  const [connectionId, operation] = called.split(".");
  const source = `export default async function (input) { ${body} }`;
  const lineage = lineageOfFunction(source, () => ({ key: called, writes: false }));
  return { name, createdAt: 0, body: { kind: "function", grants: [{ connectionId, operation }], lineage } };
}

/** Five resources on an operation of their own that has lost `due`. Three of them are unusable. */
function group(n) {
  const [read, terms] = [`con.get${n}`, `functions.terms${n}`];
  const agent = (name, operation) => ({
    name,
    body: { kind: "agent", script: null, grants: [{ connectionId: "functions", operation }] },
  });
  return [
    functionVersion(
      `terms${n}`,
      read,
      `const x = await api.finance.get${n}(input); return { due: x.due, sum: x.total }`,
    ),
    functionVersion(`remind${n}`, terms, `return (await ${terms}(input)).due`),
    functionVersion(`owed${n}`, terms, `return (await ${terms}(input)).sum`),
    agent(`reminder${n}`, `remind${n}`),
    agent(`teller${n}`, `owed${n}`),
  ];
}

function judging(count) {
  const groups = Array.from({ length: count / 5 }, (_unused, n) => group(n));
  const live = groups.flat();
  const ofKind = (kind) => new Map(live.filter(({ body }) => body.kind === kind).map((each) => [each.name, each]));
  const breaks = [{ path: "due", kind: "missing", expected: ["string"], observed: [], since: 1 }];
  const snapshot = {
    connectionsById: new Map([["con", { name: "finance", live: { login: { health: "ok", account: {} } } }]]),
    enabled: new Map(groups.map((_unused, n) => [`con.get${n}`, { state: "enabled", class: "read", breaks }])),
    archived: new Map(),
    functions: ofKind("function"),
    agents: ofKind("agent"),
    scripts: new Map(),
  };
  return () => {
    // Verdicts are remembered for each snapshot and each set of live functions, so every round has new ones.
    const fresh = { ...snapshot, functions: new Map(snapshot.functions) };
    const unusable = live.filter((version) => verdictOf(fresh, version).status === "unusable").length;
    if (unusable !== groups.length * 3) throw new Error(`${unusable} of ${count} are unusable.`);
  };
}

export async function verdicts() {
  // The small case is done ten times over, so that both leave as much for the collector.
  const [large, small] = [judging(5000), judging(500)];
  const tenTimes = () => Array.from({ length: 10 }, small);
  const [many, few] = await interleaved([large, tenTimes], 31, timed);
  report("Verdicts for 5,000 resources, ms", many, ["for 500", few / 10], { atMost: 12 });
}
