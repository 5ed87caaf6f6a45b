// What the agent and the people do during a run. Each notes what it asked and what it was told, and judges nothing.
import { setTimeout as sleep } from "node:timers/promises";
import { proveRead } from "./nodes.ts";

const READ_PAUSE_MS = 25;
const REVOCATION_PAUSE_MS = 300;
const TIDY_MS = 2000;
/** Undecided writes are left waiting until there are this many. */
const LEFT_WAITING = 100;
/** Who races for a write. */
const RACES = {
  "approve approve together": 60,
  "approve refuse": 12,
  "refuse together": 8,
  refuse: 5,
  misread: 5,
  "": 10,
};

/** The checker needs only this much of a write, which keeps a long run's record small. */
export const briefly = (write) =>
  write?.writeId
    ? { writeId: write.writeId, status: write.status, digest: write.digest, runId: write.runId }
    : write && { code: write.code };

export async function askOnce({ agent, record }, key, operation, amount) {
  const body = { amount, memo: `Größe ${key}` };
  const answer = await agent.attempt("POST", "/calls", { operation, input: { key, operationId: key, body } });
  record.calls.push({ ...answer, body: briefly(answer.body), key, operation, asked: body });
  return answer;
}

/** As a careful agent does, it repeats a call whose answer was lost, with the same operation id. */
export async function ask(...call) {
  let answer = await askOnce(...call);
  while (answer.lost) answer = await sleep(100).then(() => askOnce(...call));
  return answer.ok ? answer.body : undefined;
}

export async function read({ agent, record }, key, through) {
  const operation = "books.getInvoice";
  const answer = await agent.attempt("POST", "/calls", { operation, input: { key } }, through);
  record.calls.push({ ...answer, body: briefly(answer.body), key, operation });
  return answer;
}

/** The charset keeps the call off the fast path, so the MCP SDK answers it. */
export async function readOverMcp({ agent }, key, through) {
  const [name, revision] = ["books__getInvoice", "2026-07-28"];
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": revision,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const headers = {
    ...{ accept: "application/json, text/event-stream", "content-type": "application/json; charset=utf-8" },
    ...{ "mcp-protocol-version": revision, "mcp-method": "tools/call", "mcp-name": name },
  };
  const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: { key }, _meta } };
  const answer = await agent.attempt("POST", "/mcp", message, { ...through, headers });
  return { ...answer, ok: answer.ok && answer.body.result?.isError !== true && "result" in answer.body };
}

export async function hasEnded({ admin }, { writeId }) {
  const { status } = await admin.ok("GET", `/writes/${writeId}`);
  return status !== "approved" && status !== "sending";
}

/** `together` approves by the inbox's route, and `misread` with another request's digest. */
export async function decide({ record }, person, how, write, through) {
  const { writeId, operation, input, round } = write;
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
    body: briefly(told),
    key: input.key,
    operation,
    writeId,
    verdict,
    round,
    seen: digest === write.digest && write.request,
  };
  record.decisions.push(decision);
  return decision;
}

export async function oneWrite(run, index) {
  const { random, admin, approver } = run;
  const key = `w${index}`;
  const write = await ask(
    run,
    key,
    random.chance(`operation ${key}`) < 0.15 ? "books.refund" : "books.pay",
    index + 0.5,
  );
  const racers = write ? random.weighted(`race ${key}`, RACES).split(" ").filter(Boolean) : [];
  await Promise.all(
    racers.map(async (how, place) => {
      while ((await decide(run, place % 2 ? admin : approver, how, write)).lost) await sleep(100);
    }),
  );
}

/** Approves the writes in one request, which names the last one first. */
export async function approveTogether({ record }, writes, attempt) {
  const seen = writes.map(({ writeId, digest }) => ({ writeId, digest })).toReversed();
  const answer = await attempt("POST", "/writes/decide", { verdict: "approved", writes: seen });
  for (const { writeId, operation, input, request, round } of writes) {
    const told = answer.body?.results?.find((result) => result.writeId === writeId).write;
    const decision = { key: input.key, operation, writeId, verdict: "approved", round, seen: request };
    record.decisions.push({ ...answer, ...decision, ok: told !== undefined, body: briefly(told) });
  }
  return answer;
}

/** A run makes three writes through two connections, and a person approves them together. */
export async function oneRun(run, index) {
  const { agent, approver, record } = run;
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
  record.calls.push(...calls.map((call, step) => ({ ...ran, ...call, body: briefly(writes[step]) })));
  while ((await approveTogether(run, writes, approver.attempt)).lost) await sleep(100);
}

/** One payment is asked for three times. People race to approve all three, and then one may confirm a repeat. */
export async function oneRepeatedPayment({ agent, admin, approver, record, random }, index) {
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

export async function keepReading(run, isOver) {
  for (let index = 0; !isOver(); index++) {
    await read(run, `r${index}`);
    await sleep(READ_PAUSE_MS);
  }
}

/** Refuses the writes that nobody has decided. In a long run they would otherwise use up the agent's allowance. */
export async function keepTidying({ approver }, isOver) {
  let before = new Set();
  while (!isOver()) {
    const { items } = await approver.ok("GET", "/writes?status=pending&limit=1000");
    const writes = items
      .filter(({ writeId }) => before.has(writeId))
      .map(({ writeId, digest }) => ({ writeId, digest }));
    if (writes.length >= LEFT_WAITING) await approver.attempt("POST", "/writes/decide", { verdict: "refused", writes });
    before = new Set(items.map(({ writeId }) => writeId));
    await sleep(TIDY_MS);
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
    await proveRead(run.admin, "books");
    await sleep(REVOCATION_PAUSE_MS * 2);
  }
}
