// How soon a server that is already set up answers, what it holds while idle, and whether that grows.
import { setTimeout } from "node:timers/promises";
import { CALL, check, leanClient, toolCaller } from "./clients.ts";
import { startCountersign } from "./countersign.ts";
import { EXECUTOR_READ, startExecutor } from "./executor.ts";
import { callsPerSecond, inTurns, median, memoryOf, report, timed } from "./measure.ts";

const IDLE_MS = 3000;

async function fromCold({ server, tool, input }) {
  await server.halt();
  const ms = await timed(async () => {
    await server.resume();
    const client = await toolCaller(server);
    check(await client.call(tool, input));
    await client.close();
  });
  await setTimeout(IDLE_MS);
  return { ms, memory: memoryOf(server.pid) };
}

export async function start(system) {
  const [product, executor] = [await startCountersign(system.url), await startExecutor()];
  try {
    await executor.addFinance(system.url);
    const both = [
      { server: product, tool: CALL.name, input: CALL.arguments },
      { server: executor, tool: "execute", input: { code: `return ${EXECUTOR_READ}` } },
    ];
    const [our, their] = await inTurns(both, 3, fromCold);
    for (const [name, key] of Object.entries({ "Start to first read, ms": "ms", "Idle memory, MiB": "memory" })) {
      const of = (rounds) => median(rounds.map((round) => round[key]));
      report(name, of(our), ["Executor", of(their)], { atMost: 1 });
    }
  } finally {
    await Promise.all([product.stop(), executor.stop()]);
  }
}

async function growth(system, name, env) {
  const product = await startCountersign(system.url, undefined, env);
  try {
    const client = await leanClient("2025-11-25")(product);
    const sizes = await Array.fromAsync({ length: 10 }, () =>
      callsPerSecond(client.read, 20_000, 16).then(() => Math.round(memoryOf(product.pid))),
    );
    report(`${name}, MiB`, median(sizes.slice(-3)), ["after 40,000", sizes[1]], { atMost: 1.1 });
    console.log(`  After each 20,000: ${sizes.join(", ")}`);
    await client.close();
  } finally {
    await product.stop();
  }
}

export async function memory(system) {
  await growth(system, "Memory after 200,000 calls", {});
  // A large young generation could hide a slow leak. Capped, it hides none.
  await growth(system, "The same with the young generation capped", { NODE_OPTIONS: "--max-semi-space-size=4" });
}
