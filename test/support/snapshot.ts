// An organization's configuration as plain data, for the tests of pure rules. The agent `clerk` holds a read and a write.

export const CLERK = { kind: "agent", name: "clerk", tokenId: "tok_clerk" };

const person = (userId) => ({ kind: "person", name: userId, email: `${userId}@acme.test`, userId, issuedAt: 100 });
export const [ADMIN, WRITER, AUDITOR] = ["admin", "writer", "auditor"].map(person);
export const tokenOf = (actor) => ({ ...actor, kind: "member_token", tokenId: `tok_${actor.userId}` });

export function connectionWith({ address = "https://finance.acme.test", login, ...changes } = {}) {
  const live = {
    ...{ id: "end_1", environment: "live", address, credential: null, fixedParameters: [], settings: {} },
    login: {
      id: "end_1",
      version: 0,
      accountVersion: 0,
      health: "ok",
      healthReason: null,
      account: { state: "unpinned" },
      ...login,
    },
  };
  return {
    ...{ id: "con_1", orgId: "org_1", name: "finance", kind: "api", provider: null, disabled: false },
    ...{ accessLevel: "write", alwaysAsk: [], approvers: null, discovery: null, live, test: null },
    ...changes,
  };
}

/** An enabled API operation. A GET takes the parameters in its path, and any other method a payment as its body. */
export function operationWith(name, { method, path }, changes) {
  const names = [...path.matchAll(/\{(\w+)\}/g)].map(([, parameter]) => parameter);
  const isRead = method === "GET";
  const call = {
    ...{ method, path, basePath: "", accept: "application/json" },
    parameters: names.map((key) => ({ key, name: key, in: "path", style: "simple", explode: false })),
    body: isRead ? null : { mediaType: "application/json", format: "json" },
  };
  const inputSchema = { type: "object", properties: { body: { properties: { amount: { type: "number" } } } } };
  return {
    ...{ id: `op_${name}`, connectionId: "con_1", name, route: `${method} ${path}`, class: isRead ? "read" : "high" },
    ...{ state: "enabled", version: 1, source: "served", provedAt: 1, listed: true, revised: null, unsupported: null },
    ...{ money: false, notMoney: false, alwaysAsk: false, marked: false, bodyCheck: "strict" },
    definition: { inputSchema, outputFields: [], call },
    ...changes,
  };
}

export const getInvoice = (changes) => operationWith("getInvoice", { method: "GET", path: "/invoices/{id}" }, changes);
export const pay = (changes) => operationWith("pay", { method: "POST", path: "/payments" }, changes);

export const grantOf = (operation, terms) => ({ connectionId: "con_1", operation, ...terms });

/** Live versions by name, from their bodies. */
export const versions = (bodies) => new Map(Object.entries(bodies).map(([name, body]) => [name, { name, body }]));

export function snapshotWith({
  connection = connectionWith(),
  operations = [getInvoice(), pay()],
  grants = [grantOf("getInvoice"), grantOf("pay")],
  ...changes
} = {}) {
  const connections = connection ? [connection] : [];
  const enabled = operations.filter(({ state }) => state === "enabled");
  return {
    ...{ orgId: "org_1", name: "acme", policy: null, paused: false, secondPerson: false, freshSignIn: false },
    roles: new Map([ADMIN, WRITER, AUDITOR].map(({ userId }) => [userId, userId])),
    ...{ accessEnds: new Map(), archived: new Map(), functions: new Map(), scripts: new Map() },
    connectionsByName: new Map(connections.map((each) => [each.name, each])),
    connectionsById: new Map(connections.map((each) => [each.id, each])),
    enabled: new Map(enabled.map((each) => [`con_1.${each.name}`, each])),
    withdrawn: new Map(
      operations.filter((each) => !enabled.includes(each)).map(({ name, state }) => [`con_1.${name}`, state]),
    ),
    agents: versions({ clerk: { grants, script: null }, members: { grants: [grantOf("getInvoice")], script: null } }),
    ...changes,
  };
}
