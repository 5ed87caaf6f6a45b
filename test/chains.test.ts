// A write that refers to an earlier write's output is approved with it, and sent only with the value of that very write.
import { describe, expect, test } from "vitest";
import { withGoogle } from "./support/built-in.ts";
import { newDatabase } from "./support/database.ts";
import { chain, withDesk } from "./support/desk.ts";
import { startGmail } from "./support/gmail.ts";
import { KEY } from "./support/organization.ts";
import { ENGINES, everythingIn, sharedProduct } from "./support/product.ts";
import { startToolServer } from "./support/tool-server.ts";

const TICKET = 'const ticket = await api.desk.createTicket({ body: { title: "Printer" } });';
const commentOn = (path) => `await api.desk.comment({ number: writes.ref(ticket, "${path}"), body: { text: "Hi" } });`;
const reasonOf = async (org, write) => (await org.write(write)).reason;
const setPolicy = (org, terms) => org.admin.ok("PUT", `${org.base}/policy`, { name: "Routine", ...terms });

/** The error with which a call after `TICKET` is refused. */
const refusalOf = async (org, call) =>
  (await org.run(`${TICKET} try { await ${call} } catch ({ code, message }) { return { code, message } }`)).output;

describe.each(ENGINES)("a chain, on %s", (engine) => {
  const product = sharedProduct(engine);

  test("is shown with its references, approved once, and sent with each value from its own write", async () => {
    const org = await withDesk(product);
    await org.admin.ok("PATCH", `${org.desk}/operations/comment`, { sentence: "Comment on {{number}}" });
    const { runId, status } = await org.run(chain("Printer") + chain("Scanner"));
    const { steps } = await org.agent.get(`${org.base}/plans/${runId}`);
    const [ticket, comment] = steps;
    const placeholder = `~number~from~${ticket.writeId}~`;
    expect([status, steps.map(({ step }) => step)]).toEqual(["succeeded", [1, 2, 3, 4]]);
    expect(comment).toMatchObject({
      status: "pending",
      sentence: "Comment on (the number that step 1 returns)",
      input: { number: placeholder },
      request: { url: `${org.system.url}/tickets/${placeholder}/comments` },
    });
    expect(comment.references).toEqual([{ at: "number", writeId: ticket.writeId, path: "number", step: 1 }]);
    expect((await org.admin.get(`${org.base}/plans`)).items).toMatchObject([{ runId, pending: 4 }]);

    await Promise.all([org.approveAll(steps), org.approveAll(steps)]);
    await expect.poll(org.sent).toEqual(["/tickets", "/tickets/1/comments", "/tickets", "/tickets/2/comments"]);
    const url = `${org.system.url}/tickets/1/comments`;
    expect(await org.write(comment)).toMatchObject({
      ...{ status: "sent", digest: comment.digest, sentence: "Comment on 1", input: { number: 1 }, request: { url } },
      ...{ references: [{ value: 1 }], plan: { step: 2, steps: 4 } },
    });
    const sending = (await org.log(`writeId=${comment.writeId}`)).find(({ action }) => action === "write.sending");
    expect(sending.detail).toMatchObject({ request: `POST ${url}`, filledFrom: [ticket.writeId] });
    expect(await everythingIn(product.store)).not.toContain("About Printer");

    await org.goLive("other", ["desk"]);
    expect(await (await org.agentToken("other")).code("GET", `${org.base}/plans/${runId}`)).toBe("not_found");
  });

  test("a placeholder that is copied from a receipt into another write is refused", async () => {
    const org = await withDesk(product);
    for (const copied of ["comment.input.number", "comment.request.url"]) {
      const copying = `await api.desk.createTicket({ body: { title: "See " + ${copied} } });`;
      const { error, writes } = await org.run(`${TICKET} const comment = ${commentOn("number")} ${copying}`);
      expect([error.message, writes.length]).toEqual([
        expect.stringContaining("placeholder, as a receipt shows it"),
        2,
      ]);
    }
  });

  test("cannot be approved from its middle, and ends with a step that a person refuses", async () => {
    const org = await withDesk(product);
    const pin = 'await api.desk.pin({ board: writes.ref(comment, "id") });';
    const { writes } = await org.run(`${TICKET} const comment = ${commentOn("number")} ${pin}`);
    const early = await org.approve(writes[1]);
    expect(early.body).toMatchObject({
      code: "invalid_state",
      data: { rule: "reference", writeId: writes[0].writeId },
    });
    await org.act(writes[0], "refuse");
    expect(await org.statusesOf(writes)).toEqual(["refused", "cancelled", "cancelled"]);
    expect(await reasonOf(org, writes[1])).toContain(`${writes[0].writeId}, which was refused`);
    expect((await org.act(writes[1], "requeue")).code).toBe("write_not_sent");

    const whole = await org.refuseAll((await org.run(chain("Scanner"))).writes);
    expect([whole.map(({ write }) => write.status), org.sent()]).toEqual([["refused", "refused"], []]);
  });

  test("after a failed step is asked for again with another request, the old approval of the next covers nothing", async () => {
    const org = await withDesk(product);
    org.answers.Printer = [422];
    const { writes } = await org.run(chain("Printer"));
    await org.approveAll(writes);
    expect(await org.statusesOf(writes)).toEqual(["failed", "cancelled"]);
    expect((await org.act(writes[1], "requeue")).message).toContain("Ask for approval of that write again first");

    delete org.answers.Printer;
    await org.goLive("clerk", [{ name: "desk.createTicket", fixed: { body: { queue: "it" } } }, "desk.comment"]);
    const again = [await org.act(writes[0], "requeue"), await org.act(writes[1], "requeue")];
    expect(again[1].request).toEqual((await org.write(writes[1])).request);
    const results = await org.approveAll([again[0], writes[1]]);
    expect(results.map(({ write, error }) => write?.status ?? error.code)).toEqual(["sent", "digest_mismatch"]);
    expect((await org.approve(again[1])).body.status).toBe("sent");
    expect(org.sent()).toEqual(["/tickets", "/tickets", "/tickets/2/comments"]);
  });

  test("waits through an unknown outcome, and is cancelled when a person settles it without an answer", async () => {
    const org = await withDesk(product);
    org.answers.Printer = [500];
    const { writes } = await org.run(chain("Printer"));
    await org.approveAll(writes);
    expect(await org.statusesOf(writes)).toEqual(["unknown", "pending"]);
    expect((await org.approve(writes[1])).body.message).toContain("Settle that write first");
    await org.act(writes[0], "settle", { outcome: "sent" });
    expect(await org.write(writes[1])).toMatchObject({
      status: "cancelled",
      reason: expect.stringMatching(/a person settled it/),
    });
    expect(org.sent()).toEqual(["/tickets"]);
  });

  test("run again with the same operation ids, it gets the same receipts, and another ticket is no repeat", async () => {
    const org = await withDesk(product);
    const ids = { ticket: 'operationId: "t"', comment: 'operationId: "c"' };
    const idsOf = ({ writes }) => writes.map(({ writeId, digest }) => [writeId, digest]);
    const [first, second] = [await org.run(chain("Printer", ids)), await org.run(chain("Printer", ids))];
    expect(idsOf(second)).toEqual(idsOf(first));
    const plan = await org.admin.get(`${org.base}/plans/${second.runId}`);
    expect(plan.steps.map(({ writeId }) => writeId)).toEqual(first.writes.map(({ writeId }) => writeId));

    const other = await org.run(chain("Printer", { ...ids, ticket: "" }));
    expect(other.error.code).toBe("operation_id_conflict");
    const [, unnamed] = (await org.run(chain("Printer"))).writes;
    expect((await org.write(unnamed)).identicalTo).toEqual([]);

    await org.approveAll(plan.steps);
    expect(idsOf(await org.run(chain("Printer", ids)))).toEqual(idsOf(first));
    const [, late] = (await org.run(chain("Printer", { ticket: ids.ticket }))).writes;
    expect(await org.write(late)).toMatchObject({ input: { number: 1 }, identicalTo: [{ status: "sent" }] });
    expect(org.sent()).toEqual(["/tickets", "/tickets/1/comments"]);
  });

  test("a policy approves a step only once it is filled in, at once or after its delay", async () => {
    const org = await withDesk(product);
    await setPolicy(org, { classes: ["low", "medium"] });
    expect((await org.run(chain("Printer"))).writes.map(({ status }) => status)).toEqual(["sent", "sent"]);

    await setPolicy(org, { classes: ["low", "medium"], delaySeconds: 1 });
    const { writes } = await org.run(chain("Scanner") + chain("Phone"));
    expect(writes.map(({ status }) => status)).toEqual(["approved", "pending", "pending", "pending"]);
    await expect.poll(() => org.statusesOf(writes), { timeout: 20_000 }).toEqual(["sent", "sent", "sent", "sent"]);
    expect(org.sent().slice(2)).toEqual(["/tickets", "/tickets/2/comments", "/tickets", "/tickets/3/comments"]);
  });

  if (engine !== "sqlite") return;

  test("after a person's step, a policy approves the next, unless it is newer or a person refused that request", async () => {
    const org = await withDesk(product);
    await setPolicy(org, { classes: ["low"] });
    const { writes } = await org.run(chain("Printer"));
    expect(await reasonOf(org, writes[1])).toContain("The policy Routine may approve it");
    await org.approve(writes[0]);
    await expect.poll(() => org.write(writes[1])).toMatchObject({ status: "sent", decision: { by: "policy" } });

    const named = chain("Scanner", { ticket: 'operationId: "t"' });
    const refused = (await org.run(named)).writes;
    await org.act(refused[1], "refuse");
    await org.approve(refused[0]);
    expect((await org.run(named)).writes[1].status).toBe("pending");

    const older = (await org.run(chain("Phone"))).writes;
    await setPolicy(org, { classes: ["low"], dailyCount: 50 });
    await org.approve(older[0]);
    expect(await org.write(older[1])).toMatchObject({ status: "pending", input: { number: 3 } });
    expect(org.sent()).toEqual(["/tickets", "/tickets/1/comments", "/tickets", "/tickets"]);
  });

  test("a mistake is refused at the call, with what to do", async () => {
    const org = await withDesk(product);
    const number = 'writes.ref(ticket, "number")';
    const comment = (input) => `api.desk.comment({ number: ${number}, ${input} })`;
    const pinOn = (path) => `api.desk.pin({ board: writes.ref(ticket, "${path}") })`;
    for (const [call, code, message] of [
      [`api.desk.getTicket({ number: ${number} })`, "invalid_input", /is a read.*writes\.outcome/],
      [comment(`body: { text: "" }, operationId: ${number}`), "invalid_input", /operationId.*writes\.outcome/],
      [comment("body: {}"), "invalid_input", /^body\.text: is required\./],
      [comment("body: { text: 5 }"), "invalid_input", /^body\.text: must be string\./],
      [comment(`body: { text: "", urgent: ${number} }`), "invalid_input", /^body\.urgent: must be boolean\./],
      [pinOn("numbr"), "unknown_field", /no numbr\. Did you mean number\?/],
      [pinOn("output.number"), "unknown_field", /starts inside the output.*Did you mean "number"/],
      [pinOn("owner"), "unknown_field", /owner is an object/],
      [pinOn("tags[].id"), "invalid_input", /Give an index/],
    ])
      expect(await refusalOf(org, call), call).toEqual({ code, message: expect.stringMatching(message) });
    const unsure = await org.run(`${TICKET} return (await ${pinOn("tags[0].di")}).notes`);
    expect(unsure.output).toEqual([expect.stringContaining("too few to be sure")]);
  });

  test("JSON never makes a reference: a placeholder's exact text is refused, and other text is only data", async () => {
    const org = await withDesk(product);
    const exact = await refusalOf(org, 'api.desk.pin({ board: "~key~from~" + ticket.writeId + "~" })');
    expect(exact).toEqual({ code: "invalid_input", message: expect.stringContaining("placeholder") });
    const { writes } = await org.run(`${TICKET} await api.desk.pin({ board: "~key~of~" + ticket.writeId + "~" });`);
    await org.approveAll(writes);
    expect(org.sent()[1]).toBe(`/boards/~key~of~${writes[0].writeId}~/cards`);
  });

  test("money takes no reference, also if it is marked while the write waits, and nor does a built-in", async () => {
    const org = await withDesk(product);
    const { writes } = await org.run(chain("Printer"));
    await org.admin.ok("PATCH", `${org.desk}/operations/comment`, { money: true });
    expect(await org.write(writes[1])).toMatchObject({
      status: "cancelled",
      reason: expect.stringMatching(/is money/),
    });
    expect((await org.run(chain("Scanner"))).error.message).toMatch(/is money.*writes\.outcome/);

    const mail = await withGoogle(product, "gmail", await startGmail());
    const code = `const draft = await gmail.createDraft({ to: ["a@example.test"], subject: "Hi", body: "Hi" });
      await gmail.createDraft({ to: ["a@example.test"], subject: writes.ref(draft, "draftId"), body: "Hi" });`;
    const run = await (await mail.agentToken("clerk")).request("POST", `${mail.base}/runs`, { code });
    expect(run.body.error.message).toMatch(/is checked against its provider.*writes\.outcome/);
  });

  test("a value takes its field's type, keeps its digits, and stays inside its parameter", async () => {
    const org = await withDesk(product);
    org.answers.Printer = [201, '{"number": 12345678901234567891, "key": "../a?b", "tags": [{"id": "42"}]}'];
    const { writes } = await org.run(`${TICKET}
      const [number, key, id] = ["number", "key", "tags[0].id"].map((path) => writes.ref(ticket, path));
      await api.desk.pin({ board: number, after: key, "x-key": key, body: { tickets: [5, number, id], label: number } });`);
    await org.approveAll(writes);
    expect(org.system.writes()[1]).toMatchObject({
      url: "/boards/12345678901234567891/cards?after=..%2Fa%3Fb",
      headers: { "x-key": "../a?b" },
      body: '{"tickets":[5,12345678901234567891,42],"label":"12345678901234567891"}',
    });
  });

  test("a step is cancelled, and says why, if the value is missing, unusable or fails a check", async () => {
    const org = await withDesk(product);
    for (const [output, reason] of [
      [{ number: 1 }, "its output has no key"],
      [{ key: null }, "has null as its key"],
      [{ key: { a: 1 } }, "has an object as its key"],
      [{ key: KEY }, "held the connection's credential"],
      [{ key: ".." }, 'must not put "." or ".." into the path'],
    ]) {
      org.answers.Printer = [201, { number: 1, ...output }];
      const { writes } = await org.run(`${TICKET} await api.desk.pin({ board: writes.ref(ticket, "key") });`);
      const [, { write }] = await org.approveAll(writes);
      expect([write.status, write.reason]).toEqual(["cancelled", expect.stringContaining(reason)]);
    }
    expect(new Set(org.sent())).toEqual(new Set(["/tickets"]));
  });

  test("a grant's terms bind the other fields at the call, and the value when it is known", async () => {
    const org = await withDesk(product);
    const narrow = { properties: { number: { maximum: 1 }, body: { properties: { text: { maxLength: 15 } } } } };
    const pin = { name: "desk.pin", fixed: { board: "a" } };
    await org.goLive("clerk", ["desk.createTicket", { name: "desk.comment", narrow }, pin]);
    expect((await org.run(chain("A title that is too long"))).error.code).toBe("not_offered");
    expect((await refusalOf(org, 'api.desk.pin({ board: writes.ref(ticket, "key") })')).message).toContain("is fixed");
    const { writes } = await org.run(chain("Printer") + chain("Scanner"));
    await org.approveAll(writes);
    expect(await org.statusesOf(writes)).toEqual(["sent", "sent", "sent", "cancelled"]);
    const { reason, cannotRequeue } = await org.write(writes[3]);
    expect([reason, cannotRequeue.message]).toEqual([expect.stringContaining("must be a number at most 1"), reason]);
  });

  test("a value that leads a step onto a route which is left to a person cancels it", async () => {
    const org = await withDesk(product);
    await org.admin.ok("PATCH", org.desk, { provider: "sevdesk" });
    org.answers.Printer = [201, { number: 1, key: "enshrine" }];
    const { writes } = await org.run(`${TICKET} await api.desk.pin({ board: writes.ref(ticket, "key") });`);
    const [, { write }] = await org.approveAll(writes);
    expect([write.status, write.reason]).toEqual(["cancelled", expect.stringContaining("Locking (enshrining)")]);
    expect(org.sent()).toEqual(["/tickets"]);
  });

  test("a person learns beforehand whether asking for approval again can work", async () => {
    const org = await withDesk(product);
    org.answers.Printer = [422];
    const { runId, writes } = await org.run(chain("Printer"));
    await org.approveAll(writes);
    const barriers = async () =>
      (await org.admin.get(`${org.base}/plans/${runId}`)).steps.map(({ cannotRequeue }) => cannotRequeue);
    expect(await barriers()).toMatchObject([undefined, { rule: "source_first", writeId: writes[0].writeId }]);
    await org.admin.post(`${org.base}/agents/clerk/tokens/${org.agent.id}/revoke`);
    const { code, message } = await org.act(writes[0], "requeue");
    expect(await barriers()).toMatchObject([{ code, message }, { code: "not_offered" }]);
  });

  test("a step that turns out to repeat a sent write waits for a person again", async () => {
    const org = await withDesk(product);
    org.answers.Printer = [201, { number: 9 }];
    await org.approveAll((await org.run(chain("Printer"))).writes);
    const { writes } = await org.run(chain("Printer"));
    await org.approveAll(writes);
    expect(await org.write(writes[1])).toMatchObject({ status: "pending", identicalTo: [{ status: "sent" }] });
    expect((await org.approve(writes[1])).body.status).toBe("sent");
  });

  test("a step that needs two values is cancelled if the first answer is gone when the second comes", async () => {
    const org = await withDesk(product);
    const { writes } = await org.run(`${TICKET}
      const other = await api.desk.createTicket({ body: { title: "Scanner" } });
      for (const board of ["a", "b"]) {
        const tickets = [writes.ref(board === "a" ? ticket : other, "number"), writes.ref(other, "number")];
        await api.desk.pin({ board, body: { tickets } });
      }`);
    await org.approve(writes[0]);
    await product.store.sql(`update writes set sealed_result = null where id = '${writes[0].writeId}'`);
    await org.approveAll(writes.slice(1));
    expect(await reasonOf(org, writes[2])).toContain("its answer is no longer kept");
    await org.approve(writes[3]);
    expect(org.system.writes().slice(2)).toMatchObject([{ url: "/boards/b/cards", body: '{"tickets":[2,2]}' }]);
  });

  test("a test fills a reference in from the stand-in, and makes the same refusals", async () => {
    const org = await withDesk(product);
    async function resultOf(call) {
      const source = `export default async () => { ${TICKET} return ${call} }`;
      const tests = [{ input: {}, writeOutputs: { "desk.createTicket": { number: 41 } } }];
      await org.admin.ok("PUT", `${org.base}/functions/file`, { source, tests });
      return JSON.stringify((await org.admin.post(`${org.base}/functions/file/test`)).results[0]);
    }
    expect(await resultOf(commentOn("number"))).toContain("/tickets/41/comments");
    expect(await resultOf(commentOn("key"))).toContain("stands in for desk.createTicket has no key");
    expect(await resultOf('api.desk.getTicket({ number: writes.ref(ticket, "number") })')).toContain("is a read");
    expect(org.system.received).toEqual([]);
  });

  test("a SQL parameter and a tool's argument take a reference, across connections and a restart", async () => {
    const db = await newDatabase(
      "create table notes (id serial primary key, ticket bigint); grant all on notes, notes_id_seq to public",
    );
    const [org, tools] = [await withDesk(product), await startToolServer()];
    const { admin, base } = org;
    await admin.post(`${base}/connections`, { name: "books", ...db.connection });
    const note = `${base}/connections/books/operations/note`;
    await admin.ok("PUT", note, { sql: "insert into notes (ticket) values (:ticket) returning id", class: "low" });
    await admin.post(`${note}/enable`, { input: { ticket: 1 } });
    await admin.post(`${base}/connections`, { name: "crm", kind: "mcp", address: tools.url });
    await admin.post(`${base}/connections/crm/discover`);
    await org.approve(await admin.post(`${base}/connections/crm/operations/pay/enable`, { input: { amount: 1 } }));
    await org.goLive("clerk", ["desk", "books", "crm"]);

    const { writes } = await org.run(`${TICKET}
      const note = await db.books.note({ ticket: writes.ref(ticket, "number") });
      await mcp.crm.pay({ amount: writes.ref(note, "[0].id") });`);
    await product.restart();
    const results = await org.approveAll(writes);
    const [row] = await db.sql("select id, ticket from notes");
    expect([row.ticket, results[2].write]).toMatchObject([
      "1",
      { status: "sent", request: { arguments: { amount: row.id } } },
    ]);
  });
});
