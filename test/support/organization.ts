// The starting points that most tests share.
import { randomBytes } from "node:crypto";
import { clientOf, PASSWORD, signIn, withToken } from "./client.ts";
import { startSystem } from "./system.ts";

const unique = (prefix) => `${prefix}_${randomBytes(4).toString("hex")}`;

export const KEY = "the-finance-key-4f9a";

export async function newOrganization(product) {
  const { admin } = product;
  const { name } = await admin.post("/orgs", { name: unique("org") });
  const base = `/orgs/${name}`;
  return {
    name,
    base,
    admin,
    /** A new person, who joins by an invitation link. */
    async member(role) {
      const email = `${unique(role)}@example.test`;
      const { url } = await admin.post(`${base}/invitations`, { email, role });
      await clientOf(product).post("/invitations/accept", {
        secret: url.split("#")[1],
        name: `The ${role}`,
        password: PASSWORD,
      });
      const person = await signIn(product, email);
      return { ...person, userId: (await person.get("/me")).userId };
    },
    async token(scope, person = admin) {
      const { token, id } = await person.post("/tokens", { scope, org: name });
      return { ...withToken(product, token), id };
    },
    async goLive(agent, resources, script) {
      const { version } = await admin.ok("PUT", `${base}/agents/${agent}`, { resources, script });
      return admin.post(`${base}/agents/${agent}/activate`, { version });
    },
    /** Saves, tests and activates `functions/name` or `scripts/name`. */
    async publish(path, body) {
      const { version } = await admin.ok("PUT", `${base}/${path}`, body);
      const { results } = await admin.post(`${base}/${path}/test`);
      const failed = results.find(({ passed }) => !passed);
      if (failed) throw new Error(`${path}: ${failed.reason}`);
      return admin.post(`${base}/${path}/activate`, { version });
    },
    async agentToken(agent, options) {
      const { token, id } = await admin.post(`${base}/agents/${agent}/tokens`, options);
      return { ...withToken(product, token), id };
    },
    /** A model's answer has no digest, so the person then opens the write first. */
    async approve({ writeId, digest }, person = admin) {
      const path = `${base}/writes/${writeId}`;
      return person.request("POST", `${path}/approve`, { digest: digest ?? (await admin.get(path)).digest });
    },
    write: ({ writeId }) => admin.get(`${base}/writes/${writeId}`),
    log: async (query = "") => (await admin.get(`${base}/log?${query}`)).items,
  };
}

/** An organization with the connection `finance`, discovered, and nothing enabled. */
export async function connected(product, credential = { type: "bearer", token: KEY }) {
  const org = await newOrganization(product);
  const system = await startSystem();
  const finance = `${org.base}/connections/finance`;
  await org.admin.post(`${org.base}/connections`, { name: "finance", kind: "api", address: system.url, credential });
  await org.admin.post(`${finance}/discover`);
  return { ...org, system, finance };
}

/** As `connected`, with the agent `clerk` holding a proved read and a proved write. The system's record starts empty. */
export async function working(product, credential) {
  const org = await connected(product, credential);
  const provePay = async () =>
    org.approve(await org.admin.post(`${org.finance}/operations/pay/enable`, { input: { body: { amount: 0 } } }));
  await org.admin.post(`${org.finance}/operations/getInvoice/enable`, { input: { id: "INV-1" } });
  await provePay();
  await org.goLive("clerk", ["finance"]);
  const agent = await org.agentToken("clerk");
  org.system.received.length = 0;

  const call = (operation, input, caller = agent) =>
    caller.request("POST", `${org.base}/calls`, { operation: `finance.${operation}`, input });
  return {
    ...org,
    agent,
    call,
    provePay,
    run: async (body, caller = agent) =>
      (await caller.request("POST", `${org.base}/runs`, typeof body === "string" ? { code: body } : body)).body,
    read: (caller) => call("getInvoice", { id: "INV-1" }, caller),
    pay: async (amount = 12, extra = {}, caller = agent) =>
      (await call("pay", { body: { amount }, ...extra }, caller)).body,
  };
}
