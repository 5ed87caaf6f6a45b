// A product with a write, and ways to hold and approve many of them.
import { withToken } from "../test/support/client.ts";
import { startCountersign } from "./countersign.ts";

export const ORG = "/orgs/bench";

export function expectEach(items, count, isRight) {
  const wrong = items.find((item) => !isRight(item));
  if (wrong || items.length !== count) throw new Error(`Of ${items.length}: ${JSON.stringify(wrong)?.slice(0, 500)}`);
}

/** Runs `work` on a product whose agent also holds `pay`, a money write. */
export async function withPayments(system, work, env = {}) {
  const product = await startCountersign(system.url, undefined, env);
  try {
    const [{ admin }, agent] = [product, withToken(product, product.token)];
    const pay = `${ORG}/connections/finance/operations/pay`;
    const proof = await admin.post(`${pay}/enable`, { input: { id: "proof", body: {} } });
    await admin.post(`${ORG}/writes/${proof.writeId}/approve`, { digest: proof.digest });
    await admin.ok("PATCH", pay, { money: true });
    await product.goLive("clerk", ["finance"]);

    let amount = 0;
    const hold = (id, body) => agent.post(`${ORG}/calls`, { operation: "finance.pay", input: { id, body } });
    const ways = {
      "independent writes": (count, id) => Array.fromAsync({ length: count }, () => hold(id, { amount: amount++ })),
      async "writes of one run"(count, id) {
        const code = `for (let amount = ${amount}; amount < ${amount + count}; amount++)
          await api.finance.pay({ id: "${id}", body: { amount } });`;
        amount += count;
        return (await agent.post(`${ORG}/runs`, { code })).writes;
      },
    };
    const decide = (writes, more) =>
      admin.post(`${ORG}/writes/decide`, {
        verdict: "approved",
        writes: writes.map(({ writeId, digest }) => ({ writeId, digest })),
        ...more,
      });
    const approve = async (writes) =>
      expectEach((await decide(writes)).results, writes.length, ({ write }) => write?.status === "sent");
    await work({ product, admin, agent, hold, ways: Object.entries(ways), decide, approve });
  } finally {
    await product.stop();
  }
}
