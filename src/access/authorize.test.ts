import { describe, expect, test } from "vitest";
import {
  ADMIN,
  AUDITOR,
  CLERK,
  connectionWith,
  getInvoice,
  grantOf,
  operationWith,
  pay,
  snapshotWith,
  tokenOf,
  versions,
  WRITER,
} from "../../test/support/snapshot.ts";
import { digestOfTerms, functionGrant } from "../catalog/grants.ts";
import { SYSTEM } from "../identity/principal.ts";
import { authorize } from "./authorize.ts";

const INPUTS = { getInvoice: { id: "INV-1" }, pay: { body: { amount: 5 } } };
const AT_MOST_10 = { narrow: { properties: { body: { properties: { amount: { maximum: 10 } } } } } };

/** `world` changes the organization. `subject` stands in for an operation that only a proof would find. */
function ask(name, { world, actor = CLERK, purpose = "call", caller, subject, ...facts } = {}) {
  const snapshot = snapshotWith(world);
  const connection = snapshot.connectionsByName.get("finance");
  const operation = subject ?? snapshot.enabled.get(`con_1.${name}`);
  return authorize(snapshot, {
    ...{
      stage: "new",
      input: INPUTS[name] ?? {},
      idempotencyKey: null,
      tokenIsActive: true,
      publicUrl: "https://cs.test",
    },
    caller: { actor, purpose, ...caller },
    subject: { reference: `finance.${name}`, operationName: name, connection, operation },
    ...facts,
  });
}

const on = (connection) => ({ world: { connection: connectionWith(connection) } });
const holding = (...grants) => ({ world: { grants } });
const outcomeOf = (decision) => decision.refusal?.code ?? (decision.mode === "hold" ? "waits" : "runs");

test("a read runs at once and a write waits, each with its exact request", () => {
  expect(ask("getInvoice")).toMatchObject({
    mode: "read",
    answers: { enabled: "yes", offered: "yes", approved: "not_required" },
    request: { method: "GET", url: "https://finance.acme.test/invoices/INV-1" },
  });
  expect(ask("pay")).toMatchObject({
    mode: "hold",
    answers: { enabled: "yes", offered: "yes", approved: null },
    request: { method: "POST", body: '{"amount":5}' },
  });
});

test.each([
  ["the connection is disabled", on({ disabled: true }), "connection_disabled", "no", "yes"],
  ["the connection allows only reads", on({ accessLevel: "read" }), "not_enabled", "no", "yes"],
  ["another account was reached", on({ login: { account: { state: "differs" } } }), "account_changed", "no", "yes"],
  ["the account check is due", on({ login: { account: { state: "due" } } }), "account_changed", "no", "yes"],
  ["the organization is paused", { world: { paused: true } }, "organization_paused", "no", "yes"],
  ["the operation is revoked", { world: { operations: [] } }, "not_enabled", "no", "yes"],
  [
    "the connection is archived",
    { world: { connection: null, archived: new Map([["con_1", "finance"]]) } },
    "connection_archived",
    "no",
    "no",
  ],
  ["it is neither enabled nor held", { world: { operations: [], grants: [] } }, "not_enabled", "no", "no"],
  ["the agent does not hold it", holding(grantOf("getInvoice")), "not_offered", "yes", "no"],
  ["the token has ended", { tokenIsActive: false }, "not_offered", "yes", "no"],
  ["`members` does not hold it", { actor: WRITER }, "not_offered", "yes", "no"],
  [
    "the input is outside the terms",
    { ...holding(grantOf("pay", AT_MOST_10)), input: { body: { amount: 11 } } },
    "not_offered",
    "yes",
    "no",
  ],
  [
    "a fixed argument is contradicted",
    holding(grantOf("pay", { fixed: { body: { amount: 6 } } })),
    "not_offered",
    "yes",
    "no",
  ],
  ["the input does not fit the schema", { input: { body: { amount: "five" } } }, "invalid_input", "yes", "yes"],
  ["a person saw another version", { seenVersion: 2 }, "target_changed", "yes", "yes"],
])("a new write is refused when %s", (_when, facts, code, enabled, offered) => {
  expect(ask("pay", facts)).toEqual({
    refusal: expect.objectContaining({ code }),
    answers: { enabled, offered, approved: null },
  });
});

test.each([
  ["a Writer", { actor: WRITER }, "runs"],
  ["a Writer's assistant", { actor: tokenOf(WRITER) }, "runs"],
  ["an Auditor", { actor: AUDITOR }, "not_offered"],
  [
    "a session from before a removal",
    { actor: WRITER, world: { accessEnds: new Map([["writer", 200]]) } },
    "not_offered",
  ],
  ["a session from after a removal", { actor: WRITER, world: { accessEnds: new Map([["writer", 50]]) } }, "runs"],
  ["a person, while the organization is paused", { actor: WRITER, world: { paused: true } }, "runs"],
  ["an agent, on a connection that allows only reads", on({ accessLevel: "read" }), "runs"],
  [
    "an agent, with a rejected credential, which only a call can clear",
    on({ login: { health: "needs_sign_in" } }),
    "runs",
  ],
])("a read by %s", (_who, facts, outcome) => {
  expect(outcomeOf(ask("getInvoice", facts))).toBe(outcome);
});

test.each(["revoked", "blocked", "suspended"])("a %s operation is not explained as a mistyped name", (state) => {
  const { code, message } = ask("pay", { world: { operations: [pay({ state })] } }).refusal;
  expect([code, message]).toEqual(["not_enabled", expect.stringContaining(`was turned off (${state})`)]);
  expect(ask("pya").refusal.message).toContain("Check its name");
});

test("a fixed argument is filled in", () => {
  const decision = ask("pay", holding(grantOf("pay", { fixed: { body: { currency: "EUR" } } })));
  expect(decision.request.body).toBe('{"amount":5,"currency":"EUR"}');
});

describe("through a script's stage or a function", () => {
  const limited = { ...functionGrant("settle"), ...AT_MOST_10 };
  const world = (script, grants) => ({
    agents: versions({ clerk: { grants, script } }),
    scripts: versions({
      check: {
        stages: [
          { name: "look", grants: [] },
          { name: "act", grants: [grantOf("pay")] },
        ],
      },
    }),
    functions: versions({ settle: { grants: [grantOf("pay")] }, other: { grants: [] } }),
  });
  const at = (name) => ({ stage: { script: "check", name } });
  const through = (name, terms) => ({ functions: [{ name, terms }] });

  test.each([
    ["at the stage that holds it", world("check", []), at("act"), "clerk/check/act"],
    ["at another stage", world("check", []), at("look"), undefined],
    ["outside the script", world("check", []), {}, undefined],
    ["once the agent has lost the script", world(null, []), at("act"), undefined],
    ["through a function that holds it", world(null, [functionGrant("settle")]), through("settle"), "functions.settle"],
    ["directly, while holding only that function", world(null, [functionGrant("settle")]), {}, undefined],
    ["through a function that the agent has lost", world(null, [grantOf("pay")]), through("settle"), undefined],
    [
      "through a function that lacks it",
      world(null, [functionGrant("other"), grantOf("pay")]),
      through("other"),
      undefined,
    ],
    [
      "through a function under unchanged terms",
      world(null, [limited]),
      through("settle", digestOfTerms(limited)),
      "functions.settle",
    ],
    ["through a function whose terms have changed", world(null, [limited]), through("settle"), undefined],
  ])("%s", (_how, world, caller, holder) => {
    const decision = ask("pay", { world, caller });
    expect([decision.offer?.holder, outcomeOf(decision)]).toEqual([holder, holder ? "waits" : "not_offered"]);
  });
});

describe("what each purpose skips", () => {
  test.each([
    ["preview", ADMIN, "runs", "waits"],
    ["proof", ADMIN, "runs", "waits"],
    ["test", ADMIN, "runs", "waits"],
    ["probe", SYSTEM, "runs", "not_enabled"],
    ["preview", WRITER, "not_offered", "not_offered"],
    ["proof", CLERK, "not_offered", "not_offered"],
  ])("a %s by %o needs no grant, but needs an Admin", (purpose, actor, read, write) => {
    const facts = { purpose, actor, ...holding() };
    expect([ask("getInvoice", facts), ask("pay", facts)].map(outcomeOf)).toEqual([read, write]);
  });

  test.each(["preview", "proof", "test", "probe"])(
    "a %s is logged as skipping the second question, and never skips the first",
    (purpose) => {
      const { refusal, answers } = ask("getInvoice", { purpose, actor: ADMIN, ...on({ disabled: true }) });
      expect([refusal.code, answers.offered]).toEqual(["connection_disabled", "skipped"]);
    },
  );

  test("only a proof is rolled back, and only by a connector that can", () => {
    const definition = {
      inputSchema: {},
      outputFields: [],
      call: { sql: "delete from bills", names: [], parameters: [] },
    };
    const world = { connection: connectionWith({ kind: "postgres" }), operations: [pay({ definition })] };
    const modeOf = (purpose) => ask("pay", { world, purpose, actor: ADMIN, input: {} }).mode;
    expect(["proof", "preview", "test"].map(modeOf)).toEqual(["rollback", "hold", "hold"]);
    expect(outcomeOf(ask("pay", { world, purpose: "proof", actor: tokenOf(ADMIN) }))).toBe("person_required");
  });

  const candidate = { state: "candidate", provedAt: null };
  test.each([
    ["a candidate that the system describes", candidate, "runs", "runs"],
    ["an authored candidate", { ...candidate, source: "authored" }, "runs", "person_required"],
    ["an uploaded candidate", { ...candidate, source: "uploaded" }, "runs", "person_required"],
    ["an authored read that has been run before", { source: "authored" }, "runs", "runs"],
    ["a revoked read", { state: "revoked" }, "runs", "person_required"],
    ["a blocked read", { state: "blocked" }, "not_enabled", "not_enabled"],
    ["an unsupported read", { ...candidate, unsupported: "It streams." }, "not_enabled", "not_enabled"],
  ])("the proof of %s, by a person and by a token", (_what, changes, ...outcomes) => {
    const prove = (actor) => outcomeOf(ask("getInvoice", { purpose: "proof", actor, subject: getInvoice(changes) }));
    expect([ADMIN, tokenOf(ADMIN)].map(prove)).toEqual(outcomes);
  });
});

describe("the route rule", () => {
  const sevdesk = connectionWith({ address: "https://my.sevdesk.de/api/v1" });
  test.each([
    ["GET", "/Voucher", {}, "runs"],
    ["PUT", "/Voucher/1/bookAmount", {}, "use_builtin"],
    ["PUT", "/Invoice/1/enshrine", {}, "left_to_person"],
    ["POST", "/Unlisted", {}, "waits"],
    ["POST", "/Unlisted", { money: true }, "left_to_person"],
  ])("%s %s %o at a provider with a built-in", (method, path, marks, outcome) => {
    const world = {
      connection: sevdesk,
      operations: [operationWith("raw", { method, path }, marks)],
      grants: [grantOf("raw")],
    };
    expect(outcomeOf(ask("raw", { world }))).toBe(outcome);
    expect(outcomeOf(ask("raw", { world: { ...world, connection: connectionWith() } }))).toBe(
      method === "GET" ? "runs" : "waits",
    );
  });
});

describe("a waiting write", () => {
  const { target, request } = ask("pay", holding(grantOf("pay", AT_MOST_10)));
  const held = { stage: "waiting", target, request, caller: { terms: digestOfTerms(AT_MOST_10) } };

  test.each([
    ["the operation is revoked", { world: { operations: [] } }, "not_enabled"],
    ["the operation is redefined", { world: { operations: [pay({ version: 2 })] } }, "target_changed"],
    ["the grant is taken away", holding(), "not_offered"],
    ["the grant has other terms", holding(grantOf("pay", { fixed: { body: { amount: 5 } } })), "not_offered"],
    ["its token ends", { tokenIsActive: false }, "not_offered"],
    ["the connection allows only reads", on({ accessLevel: "read" }), "not_enabled"],
    ["the address changes", on({ address: "https://other.acme.test" }), "target_changed"],
    ["the account may have changed", on({ login: { accountVersion: 1 } }), "target_changed"],
    [
      "it has become money at a provider with a built-in",
      { world: { connection: connectionWith({ provider: "sevdesk" }), operations: [pay({ money: true })] } },
      "left_to_person",
    ],
  ])("is cancelled when %s", (_when, facts, code) => {
    expect(ask("pay", { ...held, ...facts }).refusal.code).toBe(code);
  });

  test.each([
    ["its terms stay the same", holding(grantOf("pay", AT_MOST_10))],
    ["its terms are lifted", holding(grantOf("pay"))],
    ["the connection is disabled", on({ disabled: true })],
    ["a new credential passes the account check", on({ login: { version: 1, account: { state: "passed" } } })],
    ["the organization is paused", { world: { paused: true } }],
  ])("is not cancelled when %s", (_when, facts) => {
    expect(ask("pay", { ...held, ...facts }).refusal).toBeUndefined();
  });

  test("is built again for the connection as it is now when it is requeued, if it is still offered", () => {
    const moved = ask("pay", { stage: "requeued", ...on({ address: "https://other.acme.test", disabled: true }) });
    expect(moved.request.url).toBe("https://other.acme.test/payments");
    expect(outcomeOf(ask("pay", { stage: "requeued", ...holding() }))).toBe("not_offered");
  });
});
