// Random sequences of calls, decisions and changes, put to the product and to a model of the rules, which must agree at every step.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { connectionOf, newModel, steps, USUAL } from "./support/gate-model.ts";
import { sharedProduct } from "./support/product.ts";
import { withTwoSystems } from "./support/two-systems.ts";

const product = sharedProduct(process.env.MODEL_ENGINE ?? "sqlite");
const [seed, numRuns] = [Number(process.env.MODEL_SEED ?? 1), Number(process.env.MODEL_RUNS ?? 12)];

const { constantFrom: oneOf } = fc;
const step = (weight, name, fields = {}) => ({ weight, arbitrary: fc.record({ name: fc.constant(name), ...fields }) });
const amount = fc.integer({ min: 1, max: 5 });
/** The status with which the systems answer each amount. */
const answers = fc.array(oneOf(201, 201, 422, 500), { minLength: 6, maxLength: 6 });
/** Counted back from the newest write. */
const which = oneOf(0, 0, 1, 2, 3);
const terms = fc.record({
  name: fc.constant("Routine"),
  classes: oneOf(["high"], ["low", "high"], ["medium", "high"], ["low", "medium"]),
  delaySeconds: oneOf(0, 3600),
  holders: oneOf(null, null, ["clerk"], ["members"]),
  dailyCount: oneOf(null, null, 2),
});

const anyStep = fc.oneof(
  step(1, "read"),
  step(9, "call", { amount, operationId: oneOf(undefined, undefined, undefined, "a", "b"), answers }),
  step(4, "run", { amounts: fc.array(amount, { minLength: 2, maxLength: 4 }), answers }),
  step(6, "approve", {
    which,
    answers,
    by: oneOf("person", "person", "person", "misreader", "token"),
    repeat: oneOf(undefined, undefined, true),
  }),
  step(4, "approveAll", { which, answers }),
  step(2, "refuse", { which }),
  step(3, "revoke", { which }),
  step(2, "settle", { which, outcome: oneOf("sent", "failed") }),
  step(3, "requeue", { which }),
  step(3, "tighten", { field: oneOf(...Object.keys(USUAL)) }),
  step(4, "loosen"),
  step(3, "policy", { terms: fc.oneof({ weight: 5, arbitrary: terms }, { weight: 1, arbitrary: fc.constant(null) }) }),
);

/** Once found by a longer run: revoking one delayed write left the other as approved. */
const TWO_DELAYED = [
  { name: "policy", terms: { name: "Routine", classes: ["high"], delaySeconds: 3600 } },
  { name: "call", amount: 1 },
  { name: "call", amount: 2 },
  { name: "revoke", which: 0 },
];

const ACCEPTING = Array(6).fill(201);

/** Identical payments, alone and in a run. A drawn sequence seldom has money and a twin at once. */
const REPEATED = [
  { name: "tighten", field: "money" },
  { name: "run", amounts: [1, 1, 2], answers: ACCEPTING },
  { name: "approveAll", which: 0, answers: ACCEPTING },
  { name: "approve", which: 1, answers: ACCEPTING },
  { name: "approve", which: 1, answers: ACCEPTING, repeat: true },
];

function productSteps(org) {
  const { admin, agent, base, finance } = org;
  const onWrite = (verb, { receipt }, body = {}, caller = admin) =>
    caller.request("POST", `${base}/writes/${receipt.writeId}/${verb}`, body);
  const setters = {
    enabled: (on) => (on ? org.provePay() : admin.post(`${finance}/operations/pay/revoke`)),
    held: (on) => org.goLive("clerk", ["finance.getInvoice", "desk.pay", ...(on ? ["finance.pay"] : [])]),
    disabled: (on) => admin.post(`${finance}/${on ? "disable" : "enable"}`),
    readOnly: (on) => admin.ok("PATCH", finance, { accessLevel: on ? "read" : "write" }),
    alwaysAsk: (alwaysAsk) => admin.ok("PATCH", `${finance}/operations/pay`, { alwaysAsk }),
    money: (money) => admin.ok("PATCH", `${finance}/operations/pay`, { money }),
  };
  return {
    read: () => org.read(),
    call: ({ amount, operationId }) =>
      agent.request("POST", `${base}/calls`, {
        operation: `${connectionOf({ amount })}.pay`,
        input: { body: { amount }, operationId },
      }),
    run({ amounts }) {
      const pay = (amount) =>
        `await api.${connectionOf({ amount })}.pay({ body: { amount: ${amount} } }).catch(() => {});`;
      return agent.request("POST", `${base}/runs`, { code: amounts.map(pay).join("\n") });
    },
    async approveAll({ receipts }) {
      const results = await org.approveAll(receipts.toReversed());
      return {
        body: {
          code: results
            .map(({ error }) => error?.code ?? "ok")
            .reverse()
            .join(),
        },
      };
    },
    approve: (on) =>
      onWrite(
        "approve",
        on,
        { digest: on.by === "misreader" ? "0" : on.receipt.digest, repeat: on.repeat },
        on.by === "token" ? agent : admin,
      ),
    refuse: (on) => onWrite("refuse", on),
    revoke: (on) => onWrite("revoke", on),
    settle: (on) => onWrite("settle", on, { outcome: on.outcome }),
    requeue: (on) => onWrite("requeue", on),
    set: ({ field, value }) => setters[field](value).then(() => ({ status: 200 })),
    policy: (given) => admin.request(given.terms ? "PUT" : "DELETE", `${base}/policy`, given.terms ?? undefined),
  };
}

/** Gives the step as the model and the product take it, or nothing if it has no subject just now. */
function concrete(drawn, model, receipts) {
  if (drawn.name === "tighten") return { name: "set", field: drawn.field, value: !USUAL[drawn.field] };
  if (drawn.name === "loosen") {
    // From the end, since proving the write again needs its connection on, and open to writes.
    const field = Object.keys(USUAL).findLast((each) => model.finance[each] !== USUAL[each]);
    return field && { name: "set", field, value: USUAL[field] };
  }
  if (!("which" in drawn)) return drawn;
  const index = Math.max(model.writes.length - 1 - drawn.which, 0);
  const write = model.writes[index];
  if (!write || drawn.name !== "approveAll") return write && { ...drawn, write, receipt: receipts[index] };
  // One run's writes, or one connection's: among others no order is promised.
  const writes = write.run ?? model.writes.filter((other) => !other.run && connectionOf(other) === connectionOf(write));
  return { ...drawn, writes, receipts: writes.map((each) => receipts[model.writes.indexOf(each)]) };
}

test("in any order of calls, decisions, policies and changes, the answers, the writes' states and what is sent follow the rules", async () => {
  const reached = new Set();
  const sequences = fc.array(anyStep, { maxLength: 90, size: "max" });
  await fc.assert(
    fc.asyncProperty(sequences, async (sequence) => {
      const [org, model] = [await withTwoSystems(product), newModel()];
      const real = productSteps(org);
      let receipts = [];
      for (const drawn of sequence) {
        const next = concrete(drawn, model, receipts);
        if (!next) continue;
        Object.assign(org.answers, next.answers, { 0: 201 });
        const { status, body } = await real[next.name](next);
        const expected = steps[next.name](model, next);
        receipts = (await org.agent.get(`${org.base}/writes`)).items.reverse();
        // A proof pays nothing.
        const sent = org.arrived.filter(Boolean);
        expect(
          { code: status === 200 ? "ok" : body.code, states: receipts.map((each) => each.status), sent },
          JSON.stringify(drawn),
        ).toEqual({
          code: expected,
          states: model.writes.map((write) => write.status),
          sent: model.sent,
        });
        for (const code of expected.split(",")) reached.add(code);
        for (const { reason, decision } of receipts) {
          if (reason?.startsWith("An earlier write of its run")) reached.add(`held behind its run by ${next.name}`);
          if (decision?.repeat) reached.add("approved as a repeat");
        }
        for (const each of receipts) reached.add(each.status).add(`${each.status} by ${each.decision?.by}`);
      }
    }),
    { seed, numRuns: numRuns + 2, examples: [[TWO_DELAYED], [REPEATED]] },
  );
  const states = [
    "pending",
    "approved by policy",
    "sent by policy",
    "sent by person",
    "failed",
    "unknown",
    "refused",
    "revoked",
    "cancelled",
    "held behind its run by run",
    "held behind its run by approveAll",
    "approved as a repeat",
  ];
  const codes = [
    "not_enabled",
    "not_offered",
    "connection_disabled",
    "operation_id_conflict",
    "already_decided",
    "digest_mismatch",
    "person_required",
    "invalid_state",
    "repeat_required",
  ];
  expect([...states, ...codes].filter((each) => !reached.has(each))).toEqual([]);
}, 600_000);
