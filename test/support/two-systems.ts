import { working } from "./organization.ts";
import { json, startSystem } from "./system.ts";

/**
 * As `working`, with a second connection, `desk`, whose write the agent holds too. `arrived` has the amounts that reached
 * either system, in order. `answers` gives, by amount, a status or a promise of one in place of 201.
 */
export async function withTwoSystems(product) {
  const [org, deskSystem] = [await working(product), await startSystem()];
  const desk = `${org.base}/connections/desk`;
  await org.admin.post(`${org.base}/connections`, { name: "desk", kind: "api", address: deskSystem.url });
  await org.admin.post(`${desk}/discover`);
  await org.approve(await org.admin.post(`${desk}/operations/pay/enable`, { input: { body: { amount: 0 } } }));
  await org.goLive("clerk", ["finance", "desk"]);

  const [arrived, answers] = [[], {}];
  for (const system of [org.system, deskSystem]) {
    system.answer = async ({ method, body }, response) => {
      if (method === "GET") return json(response, 200, { id: "INV-1", total: 119 });
      const { amount } = JSON.parse(body);
      arrived.push(amount);
      json(response, await (answers[amount] ?? 201), { id: `PAY-${amount}` });
    };
  }
  const seen = ({ writeId, digest }) => ({ writeId, digest });
  return {
    ...org,
    desk,
    arrived,
    answers,
    /** One run that pays each amount in turn: odd ones through finance, and even ones through desk. */
    async runPaying(...amounts) {
      const calls = amounts.map(
        (amount) => `await api.${amount % 2 ? "finance" : "desk"}.pay({ body: { amount: ${amount} } });`,
      );
      return (await org.run(calls.join("\n"))).writes;
    },
    approveAll: async (writes) =>
      (await org.admin.post(`${org.base}/writes/decide`, { verdict: "approved", writes: writes.map(seen) })).results,
    statusesOf: (writes) => Array.fromAsync(writes, async (write) => (await org.write(write)).status),
    act: async (write, verb, body) =>
      (await org.admin.request("POST", `${org.base}/writes/${write.writeId}/${verb}`, body)).body,
  };
}
