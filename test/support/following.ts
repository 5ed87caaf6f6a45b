import { withWaitingRuns } from "./waiting.ts";

/** Code that waits for a payment of 1, and returns its id. */
export const ONE_ROUND = `console.log("asked");
  return (await writes.outcome(await api.finance.pay({ body: { amount: 1 } }))).id;`;

/** Code that waits for two payments together, and then for a third. */
export const TWO_ROUNDS = `const paid = async (amount) => (await writes.outcome(await api.finance.pay({ body: { amount } }))).id;
  return [...(await Promise.all([paid(1), paid(3)])), await paid(5)];`;

/** As `withWaitingRuns`, and the agent also holds a function and a script that wait when their input has `waits`. */
export async function withWaitingResources(product) {
  const org = await withWaitingRuns(product);
  await org.publish("functions/settle", {
    source: `export default async function (input: { waits?: boolean }) {
      return input.waits ? writes.outcome(await api.finance.pay({ body: { amount: 7 } })) : null;
    }`,
    tests: [{ input: {} }],
  });
  const when = "{{input.waits?}}";
  await org.publish("scripts/twice", {
    stages: [
      { name: "first", when, call: "finance.pay", input: { body: { amount: 1 } } },
      { name: "look", when, resources: ["finance.getInvoice"], instructions: "Look at {{first.output.id}}." },
      { name: "second", when, call: "finance.pay", input: { body: { amount: 3 } } },
    ],
    output: { paid: "{{second.output.id?}}" },
    tests: [{ input: {} }],
  });
  await org.goLive("clerk", ["finance", "desk", "functions.settle"], "twice");
  const refuse = (write) => org.act(write, "refuse", { digest: write.digest, reason: "Too much" });
  return { ...org, refuse };
}
