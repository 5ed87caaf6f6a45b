// An organization beside the sample finance system.
import { onTestFinished } from "vitest";
import { FINANCE_KEY, startFinanceSystem } from "../../examples/finance/system.ts";
import { newOrganization } from "./organization.ts";

const PROOFS = {
  listInvoices: {},
  getInvoice: { id: "INV-4471" },
  getPurchaseOrder: { id: "PO-1182" },
  registerSupplierQuery: { body: { invoice: "INV-4455", message: "A test of the connection." } },
};

export async function besideFinance(product) {
  const org = await newOrganization(product);
  const { admin, base } = org;
  const finance = await startFinanceSystem();
  onTestFinished(finance.stop);
  const create = (token = FINANCE_KEY) =>
    admin.post(`${base}/connections`, {
      name: "finance",
      kind: "api",
      address: finance.url,
      credential: { type: "bearer", token },
    });
  return {
    ...org,
    finance,
    create,
    /** Connects and discovers it, and enables these operations. */
    async connect(operations = [], token = FINANCE_KEY) {
      await create(token);
      await admin.post(`${base}/connections/finance/discover`);
      for (const name of operations) {
        const proof = await admin.post(`${base}/connections/finance/operations/${name}/enable`, {
          input: PROOFS[name],
        });
        if (proof.writeId) await org.approve(proof);
      }
      finance.received.length = 0;
    },
    /** Something of the organization, or undefined. */
    find: (path) => admin.get(`${base}/${path}`).catch(() => undefined),
  };
}
