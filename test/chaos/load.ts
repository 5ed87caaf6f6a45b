// What the agent and the people do during a run. Each notes what it asked and what it was told, and judges nothing.
import { setTimeout as sleep } from "node:timers/promises";

const WRITERS = 8;
const READ_PAUSE_MS = 25;
const REVOCATION_PAUSE_MS = 300;
/** Who races for a write. */
const RACES = {
  "approve approve together": 60,
  "approve refuse": 12,
  "refuse together": 8,
  refuse: 5,
  misread: 5,
  "": 10,
};

export async function ask({ agent, record }, key, operation, amount) {
  const reference = `books.${operation}`;
  const body = { amount, memo: `Größe ${key}` };
  // As a careful agent does, it repeats a call whose answer was lost, with the same operation id.
  const answer = await agent.persist(
    "POST",
    "/calls",
    { operation: reference, input: { key, operationId: key, body } },
    (each) => record.calls.push({ ...each, key, operation: reference, asked: body }),
  );
  return answer.ok ? answer.body : undefined;
}

/** `together` approves by the inbox's route, and `misread` with another request's digest. */
export async function decide({ record }, person, how, write, through) {
  const { writeId, operation, input } = write;
  const digest = how === "misread" ? "0".repeat(64) : write.digest;
  const verdict = how === "refuse" ? "refused" : "approved";
  const [path, body] =
    how === "together"
      ? ["/writes/decide", { verdict, writes: [{ writeId, digest }] }]
      : [`/writes/${writeId}/${how === "refuse" ? "refuse" : "approve"}`, { digest }];
  const answer = await person.attempt("POST", path, body, through);
  const told = how === "together" ? answer.body?.results?.[0].write : answer.body;
  const ok = answer.ok && told !== undefined;
  const decision = {
    ...answer,
    ok,
    body: told,
    key: input.key,
    operation,
    writeId,
    verdict,
    seen: digest === write.digest && write.request,
  };
  record.decisions.push(decision);
  return decision;
}

async function oneWrite(run, index) {
  const { random, admin, approver } = run;
  const key = `w${index}`;
  const write = await ask(run, key, random.chance(`operation ${key}`) < 0.15 ? "refund" : "pay", index + 0.5);
  const racers = write ? random.weighted(`race ${key}`, RACES).split(" ").filter(Boolean) : [];
  await Promise.all(
    racers.map(async (how, place) => {
      while ((await decide(run, place % 2 ? admin : approver, how, write)).lost) await sleep(100);
    }),
  );
}

/** A run makes three writes through two connections, and a person approves them together, last first. */
async function oneRun({ agent, approver, record }, index) {
  const calls = ["books", "desk", "books"].map((connection, step) => ({
    key: `c${index}-${step}`,
    operation: `${connection}.pay`,
    asked: { amount: index + step },
  }));
  const code = calls.map(
    ({ key, operation, asked }) => `await api.${operation}(${JSON.stringify({ key, body: asked })});`,
  );
  // Started again, it would be another run, so a run whose answer was lost is left as it is.
  const ran = await agent.attempt("POST", "/runs", { code: code.join("\n") });
  if (ran.body?.status !== "succeeded") return;
  const { writes } = ran.body;
  record.calls.push(...calls.map((call, step) => ({ ...ran, ...call, body: writes[step] })));

  const seen = writes.map(({ writeId, digest }) => ({ writeId, digest })).toReversed();
  await approver.persist("POST", "/writes/decide", { verdict: "approved", writes: seen }, (answer) => {
    for (const { writeId, operation, input, request } of writes) {
      const told = answer.body?.results?.find((result) => result.writeId === writeId).write;
      const decision = { key: input.key, operation, writeId, verdict: "approved", seen: request };
      record.decisions.push({ ...answer, ...decision, ok: told !== undefined, body: told });
    }
  });
}

/** One payment is asked for three times. People race to approve all three, and then one may confirm a repeat. */
async function oneRepeatedPayment({ agent, admin, approver, record, random }, index) {
  const key = `t${index}`;
  const twins = await Array.fromAsync([1, 2, 3], async (number) => {
    const input = { key, operationId: `${key}-${number}`, body: { amount: index } };
    const { writeId, digest } = await agent.ok("POST", "/calls", { operation: "books.transfer", input });
    return { writeId, digest };
  });
  const approve = (person, { writeId, digest }, repeat) =>
    person.persist("POST", `/writes/${writeId}/approve`, { digest, repeat });
  await Promise.all([
    approve(admin, twins[0]),
    approve(approver, twins[1]),
    approver.persist("POST", "/writes/decide", { verdict: "approved", writes: twins.slice(0, 2) }),
  ]);
  const isMeant = random.chance(`repeat ${key}`) < 0.3;
  if (isMeant) record.repeats.push({ key, at: performance.now() });
  await approve(admin, twins[2], isMeant);
}

const JOBS = [oneWrite, oneRun, oneWrite, oneWrite, oneRepeatedPayment, oneWrite];

/** `mayBegin` holds a write back until the faults that are due before it have begun. */
export async function makeWrites(run, count, mayBegin) {
  let next = 0;
  async function writer() {
    while (next < count) {
      const index = next++;
      await mayBegin(index);
      await JOBS[index % JOBS.length](run, index);
    }
  }
  await Promise.all(Array.from({ length: WRITERS }, writer));
}

export async function keepReading({ agent, record }, isOver) {
  const operation = "books.getInvoice";
  for (let index = 0; !isOver(); index++) {
    const key = `r${index}`;
    record.calls.push({ ...(await agent.attempt("POST", "/calls", { operation, input: { key } })), key, operation });
    await sleep(READ_PAUSE_MS);
  }
}

/** The time counts from when the revocation returned. */
export async function revoke({ admin, record }, name) {
  await admin.ok("POST", `/connections/books/operations/${name}/revoke`, {});
  const revocation = { operation: `books.${name}`, from: performance.now(), until: Number.MAX_VALUE };
  record.revocations.push(revocation);
  return revocation;
}

export async function keepRevoking(run, isOver) {
  while (!isOver()) {
    const revocation = await revoke(run, "getInvoice");
    await sleep(REVOCATION_PAUSE_MS);
    revocation.until = performance.now();
    await run.admin.persist("POST", "/connections/books/operations/getInvoice/enable", { input: { key: "proof" } });
    await sleep(REVOCATION_PAUSE_MS * 2);
  }
}
