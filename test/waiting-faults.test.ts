// The store fails for a moment under a resumed run, as a full disk makes it. Nobody could start such a run again.
import { expect, test } from "vitest";
import { sharedProduct } from "./support/product.ts";
import { withWaitingRuns } from "./support/waiting.ts";

const product = sharedProduct("sqlite", { COUNTERSIGN_LIMIT_LEASE_GRACE_SECONDS: "2" });

/** Approves the run's write, while the store refuses such rows until the product has tried to add one. */
async function resumeWithout(org, run, rows) {
  const fault = `no room under ${run.runId}`;
  await product.store.sql(
    `create trigger refusing before insert on ${rows} begin select raise(abort, '${fault}'); end`,
  );
  await org.approve(run.writes[0]);
  await expect.poll(() => product.printed.stderr, { interval: 25 }).toContain(fault);
  await product.store.sql("drop trigger refusing");
}

test("a write that cannot be stored is no answer to a resumed run's code, and is held once the store works", async () => {
  const org = await withWaitingRuns(product);
  const run = await org.run(`
    await writes.outcome(await api.finance.pay({ body: { amount: 1 } }));
    return api.finance.pay({ body: { amount: 3 } }).then(({ status }) => status, ({ code }) => code);`);
  await resumeWithout(org, run, "writes");
  const { output, writes } = await org.succeeded(run);
  expect([output, writes.map(({ input }) => input.body.amount)]).toEqual(["pending", [1, 3]]);
});

test("a hosted script whose log cannot be written goes on once it can", async () => {
  const org = await withWaitingRuns(product);
  const stages = [
    { name: "pay", call: "finance.pay", input: { body: { amount: 1 } } },
    { name: "invoice", call: "finance.getInvoice", input: { id: "{{pay.output.id}}" } },
  ];
  const tests = [{ input: {}, writeOutputs: { "finance.pay": { id: "PAY-0" } } }];
  await org.publish("scripts/close", { stages, output: "{{pay.output.id}}", tests });
  await org.goLive("clerk", [], "close");
  const run = await org.run({ agent: "clerk" });
  await resumeWithout(org, run, "log when new.subject = 'finance.getInvoice'");
  expect(await org.succeeded(run)).toMatchObject({ output: "PAY-1", writes: [{ status: "sent" }] });
});
