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

/** `mayBegin` holds a write back until the faults that are due before it have begun. */
export async function makeWrites(run, count, mayBegin) {
  let next = 0;
  async function writer() {
    while (next < count) {
      const index = next++;
      await mayBegin(index);
      await oneWrite(run, index);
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
