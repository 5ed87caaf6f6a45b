// The gate and a write's states, written from the rules and not from the product's code. Each step changes the model and
// gives the answer's code that the product must give. `sent` is every amount that the systems must have received, in order.
// Odd amounts are paid through `finance`, which the steps tighten and loosen, and even ones through `desk`.

const ENDS_AS = { 201: "sent", 422: "failed", 500: "unknown" };
const WAITING = ["pending", "approved"];

export const USUAL = { enabled: true, held: true, disabled: false, readOnly: false, alwaysAsk: false, money: false };

export const newModel = () => ({
  finance: { ...USUAL },
  desk: { ...USUAL },
  policy: null,
  approvedByPolicy: 0,
  writes: [],
  sent: [],
});

export const connectionOf = ({ amount }) => (amount % 2 ? "finance" : "desk");
const settingsOf = (model, write) => model[connectionOf(write)];

function covers(model, write) {
  const [{ policy }, { money, alwaysAsk }] = [model, settingsOf(model, write)];
  return policy?.classes.includes("high") && (policy.holders?.includes("clerk") ?? true) && !money && !alwaysAsk;
}

const hasTwin = (model, write, statuses) =>
  model.writes.some((twin) => twin !== write && twin.amount === write.amount && statuses.includes(twin.status));

const earlierInRun = (write) => write.run?.slice(0, write.run.indexOf(write)) ?? [];
const isOnItsWay = ({ status }) => status === "approved" || status === "sent";

/** When an approved write is not sent, the later approved writes of its run wait again. */
function setStatus(write, status) {
  const stopsRun = write.status === "approved" && status !== "sent";
  write.status = status;
  for (const later of stopsRun ? (write.run?.slice(write.run.indexOf(write) + 1) ?? []) : [])
    if (later.status === "approved") later.status = "pending";
}

/** After every change. In this model a write rests at `approved` only while a policy delays it, or an earlier one of its run. */
function review(model) {
  for (const write of model.writes.filter(({ status }) => WAITING.includes(status))) {
    const { enabled, held, readOnly, disabled } = settingsOf(model, write);
    const hasLapsed = write.policy && (write.policy !== model.policy || !covers(model, write));
    if (!enabled || !held || readOnly) setStatus(write, "cancelled");
    else if (disabled || hasLapsed) setStatus(write, "pending");
  }
  return "ok";
}

/** `answers` has the status for each amount. */
function sendIfDue(model, write, answers) {
  const isDelayed = write.policy?.delaySeconds > 0 || earlierInRun(write).some(({ status }) => status === "approved");
  if (write.status !== "approved" || isDelayed) return;
  model.sent.push(write.amount);
  setStatus(write, ENDS_AS[answers[write.amount]]);
}

function move(write, from, to, otherwise) {
  if (!from.includes(write.status)) return otherwise;
  setStatus(write, to);
  return "ok";
}

function approveOne(model, write, { isMisread, repeat, isAfterOneLeftOut }) {
  const { disabled, money } = settingsOf(model, write);
  if (write.status !== "pending") return "already_decided";
  if (isMisread) return "digest_mismatch";
  if (disabled) return "connection_disabled";
  if (money && !repeat && hasTwin(model, write, ["approved", "sent", "unknown"])) return "repeat_required";
  if (isAfterOneLeftOut) return "invalid_state";
  Object.assign(write, { status: "approved", policy: undefined });
  return "ok";
}

export const steps = {
  read: (model) => (model.finance.disabled ? "connection_disabled" : "ok"),

  call(model, { amount, operationId, answers, run, isAfterRefusal }) {
    const write = { amount, operationId, run, status: "pending" };
    const { disabled, enabled, readOnly, held } = settingsOf(model, write);
    const earlier =
      operationId &&
      model.writes.find((other) => other.operationId === operationId && connectionOf(other) === connectionOf(write));
    if (earlier?.amount === amount) return "ok";
    if (disabled) return "connection_disabled";
    if (!enabled || readOnly) return "not_enabled";
    if (!held) return "not_offered";
    if (earlier) return "operation_id_conflict";

    model.writes.push(write);
    run?.push(write);
    const needsPerson =
      isAfterRefusal ||
      hasTwin(model, write, ["refused", "revoked", "unknown"]) ||
      !earlierInRun(write).every(isOnItsWay);
    if (!covers(model, write) || needsPerson || model.approvedByPolicy >= (model.policy.dailyCount ?? Infinity))
      return "ok";
    model.approvedByPolicy += 1;
    Object.assign(write, { status: "approved", policy: model.policy });
    sendIfDue(model, write, answers);
    return "ok";
  },

  /** Its code goes on after a call that is refused, and the policy then approves no more of its writes. */
  run(model, { amounts, answers }) {
    const run = [];
    let isAfterRefusal = false;
    for (const amount of amounts)
      if (steps.call(model, { amount, answers, run, isAfterRefusal }) !== "ok") isAfterRefusal = true;
    return "ok";
  },

  approve(model, { write, answers, by, repeat }) {
    if (by === "token") return "person_required";
    const code = approveOne(model, write, { isMisread: by === "misreader", repeat });
    if (code === "ok") sendIfDue(model, write, answers);
    return code;
  },

  /** Gives each write's code. */
  approveAll(model, { writes, answers }) {
    const codes = writes.map((write) => {
      const isAfterOneLeftOut = earlierInRun(write).some((earlier) => writes.includes(earlier) && !isOnItsWay(earlier));
      return approveOne(model, write, { isAfterOneLeftOut });
    });
    for (const write of writes) sendIfDue(model, write, answers);
    return codes.join();
  },

  refuse: (_model, { write }) => move(write, ["pending"], "refused", "already_decided"),
  revoke(model, { write }) {
    if (write.status === "approved" && write.policy) settingsOf(model, write).alwaysAsk = true;
    const code = move(write, WAITING, "revoked", "already_decided");
    review(model);
    return code;
  },
  settle: (_model, { write, outcome }) => move(write, ["unknown"], outcome, "invalid_state"),
  requeue(model, { write }) {
    const { enabled, held, readOnly } = settingsOf(model, write);
    if (!["cancelled", "failed"].includes(write.status)) return "invalid_state";
    if (!enabled) return "not_enabled";
    if (!held) return "not_offered";
    if (readOnly) return "not_enabled";
    write.status = "pending";
    return "ok";
  },

  set(model, { field, value }) {
    model.finance[field] = value;
    return review(model);
  },
  policy(model, { terms }) {
    // The same terms again are no new version.
    if (JSON.stringify(terms) !== JSON.stringify(model.policy)) model.policy = structuredClone(terms);
    return review(model);
  },
};
