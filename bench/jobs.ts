// Chains, rounds of waiting and webhooks, each at two sizes. The time should grow no faster than the job.
import { setTimeout as sleep } from "node:timers/promises";
import { deliver } from "../test/support/triggers.ts";
import { callsPerSecond, growth } from "./measure.ts";
import { expectEach, ORG, withPayments } from "./payments.ts";

const SIZES = [50, 500];
const ENV = { COUNTERSIGN_LIMIT_TRIGGER_RUNS_PER_HOUR: "100000" };

const isSent = ({ status }) => status === "sent";

async function measure({ product, admin, agent, approve }) {
  await admin.ok("PATCH", `${ORG}/connections/finance/operations/pay`, { money: false });
  let job = 0;
  const pairs = (count, second) => `await Promise.all(Array.from({ length: ${count} }, async (_, n) => {
    const first = await api.finance.pay({ id: "first", body: { job: ${job++}, n } });
    await api.finance.pay({ id: ${second}, body: { job: ${job++}, n } });
  }));`;

  await growth("Chains of two writes, from the run to the last one sent", SIZES, async (count) => {
    const { runId, writes } = await agent.post(`${ORG}/runs`, { code: pairs(count, 'writes.ref(first, "id")') });
    await admin.get(`${ORG}/plans/${runId}`);
    await approve(writes);
  });

  await growth("The same, waiting for each first write", SIZES, async (count) => {
    const run = await agent.post(`${ORG}/runs`, { code: pairs(count, "(await writes.outcome(first)).id") });
    await approve(run.writes);
    const { writes } = await agent.get(`${ORG}/runs/${run.runId}?waitSeconds=50`);
    expectEach(writes.slice(0, count), count, isSent);
    await approve(writes.slice(count));
  });

  const script = `${ORG}/scripts/look`;
  const stages = [{ name: "invoice", call: "finance.getInvoice", input: { id: "INV-4471" } }];
  await admin.ok("PUT", script, { stages });
  await admin.post(`${script}/test`);
  await admin.post(`${script}/activate`, { version: 1 });
  await admin.ok("PUT", `${ORG}/agents/hooked`, {
    resources: [],
    script: "look",
    triggers: [{ name: "event", webhook: {} }],
  });
  await admin.post(`${ORG}/agents/hooked/activate`, { version: 1 });
  const webhook = await admin.post(`${ORG}/agents/hooked/triggers/event/secret`);
  const deliverOne = async () =>
    expectEach([await deliver(webhook, { job: job++ })], 1, ({ status }) => status === 202);
  await growth("Deliveries, until each one's run has ended", SIZES, async (count) => {
    const after = await product.newestLogId();
    await callsPerSecond(deliverOne, count, 8);
    const ended = async () =>
      (await admin.get(`${ORG}/log?kind=run&outcome=succeeded&limit=${count}`)).items.filter(({ id }) => id > after);
    while ((await ended()).length < count) await sleep(50);
  });
}

export const jobs = (system) => withPayments(system, measure, ENV);
