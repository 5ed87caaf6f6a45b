// The gate and a write's states, written from the rules and not from the product's code. Each step changes the model and
// gives the answer's code that the product must give. `sent` is every amount that the system must have received, in order.

const ENDS_AS = { 201: "sent", 422: "failed", 500: "unknown" };
const WAITING = ["pending", "approved"];

export const newModel = () => ({
  enabled: true,
  held: true,
  disabled: false,
  readOnly: false,
  alwaysAsk: false,
  money: false,
  policy: null,
  approvedByPolicy: 0,
  writes: [],
  sent: [],
});

function covers({ policy, money, alwaysAsk }) {
  return policy?.classes.includes("high") && (policy.holders?.includes("clerk") ?? true) && !money && !alwaysAsk;
}

/** After every change. In this model a write rests at `approved` only while a policy delays it. */
function review(model) {
  for (const write of model.writes.filter(({ status }) => WAITING.includes(status))) {
    if (!model.enabled || !model.held || model.readOnly) write.status = "cancelled";
    else if (model.disabled || write.policy !== model.policy || !covers(model)) write.status = "pending";
  }
  return "ok";
}

function send(model, write, answer) {
  model.sent.push(write.amount);
  write.status = ENDS_AS[answer];
  return "ok";
}

function move(write, from, to, otherwise) {
  if (!from.includes(write.status)) return otherwise;
  write.status = to;
  return "ok";
}

export const steps = {
  read: (model) => (model.disabled ? "connection_disabled" : "ok"),

  call(model, { amount, operationId, answer }) {
    const earlier = operationId && model.writes.find((write) => write.operationId === operationId);
    if (earlier?.amount === amount) return "ok";
    if (model.disabled) return "connection_disabled";
    if (!model.enabled || model.readOnly) return "not_enabled";
    if (!model.held) return "not_offered";
    if (earlier) return "operation_id_conflict";

    const isInDoubt = model.writes.some(
      (twin) => twin.amount === amount && ["refused", "revoked", "unknown"].includes(twin.status),
    );
    const write = { amount, operationId, status: "pending" };
    model.writes.push(write);
    if (!covers(model) || isInDoubt || model.approvedByPolicy >= (model.policy.dailyCount ?? Infinity)) return "ok";
    model.approvedByPolicy += 1;
    Object.assign(write, { status: "approved", policy: model.policy });
    return model.policy.delaySeconds > 0 ? "ok" : send(model, write, answer);
  },

  approve(model, { write, answer, by }) {
    if (by === "token") return "person_required";
    if (write.status !== "pending") return "already_decided";
    if (by === "misreader") return "digest_mismatch";
    return model.disabled ? "connection_disabled" : send(model, write, answer);
  },
  refuse: (_model, { write }) => move(write, ["pending"], "refused", "already_decided"),
  revoke(model, { write }) {
    model.alwaysAsk ||= write.status === "approved";
    const code = move(write, WAITING, "revoked", "already_decided");
    review(model);
    return code;
  },
  settle: (_model, { write, outcome }) => move(write, ["unknown"], outcome, "invalid_state"),
  requeue(model, { write }) {
    if (!["cancelled", "failed"].includes(write.status)) return "invalid_state";
    if (!model.enabled) return "not_enabled";
    if (!model.held) return "not_offered";
    if (model.readOnly) return "not_enabled";
    write.status = "pending";
    return "ok";
  },

  set: (model, { field, value }) => review(Object.assign(model, { [field]: value })),
  policy(model, { terms }) {
    // The same terms again are no new version.
    if (JSON.stringify(terms) !== JSON.stringify(model.policy)) model.policy = structuredClone(terms);
    return review(model);
  },
};
