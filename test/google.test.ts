// The Gmail and Google Ads built-ins, against stand-ins that have the providers' reported traps.
import { describe, expect, onTestFinished, test } from "vitest";
import { gmail as gmailIntegration } from "../src/kinds/builtins/gmail/gmail.ts";
import { googleads } from "../src/kinds/builtins/googleads/googleads.ts";
import { matchRoute } from "../src/kinds/builtins/routes.ts";
import { OWNER, partOf, quotaError, startGmail } from "./support/gmail.ts";
import { GOOGLE_TOKEN, googleError } from "./support/google.ts";
import { adsError, CLIENT, CLOSED, MANAGER, SHOP, startGoogleAds, TOKYO } from "./support/google-ads.ts";
import { newOrganization } from "./support/organization.ts";
import { sharedProduct } from "./support/product.ts";
import { json, startSystem } from "./support/system.ts";

const product = sharedProduct("sqlite");

async function connect(kind, system, fields) {
  onTestFinished(system.stop);
  const org = await newOrganization(product);
  const at = `${org.base}/connections/google`;
  const credential = { type: "bearer", token: GOOGLE_TOKEN };
  await org.admin.post(`${org.base}/connections`, { name: "google", kind, address: system.url, credential, ...fields });
  const methods = (await org.admin.get(`${at}/operations`)).items;
  const { account } = await org.admin.post(`${at}/turn-on`, { operations: methods.map(({ name }) => name) });
  await org.goLive("clerk", ["google"]);
  const agent = await org.agentToken("clerk");
  const call = async (method, input = {}) =>
    (await agent.request("POST", `${org.base}/calls`, { operation: `google.${method}`, input })).body;
  async function succeeding(status, ...asked) {
    const answer = await call(...asked);
    expect(answer, JSON.stringify(answer)).toMatchObject({ status });
    return answer;
  }
  const approve = async (write) => (await org.approve(write)).body;
  return {
    ...org,
    at,
    agent,
    account,
    call,
    approve,
    classes: Object.fromEntries(methods.map((method) => [method.name, method.money ? "money" : method.class])),
    read: async (...asked) => (await succeeding("succeeded", ...asked)).output,
    hold: (...asked) => succeeding("pending", ...asked),
    act: async (...asked) => approve(await succeeding("pending", ...asked)),
    set: (changes) => org.admin.ok("PATCH", at, changes),
    health: async () => (await org.admin.get(at)).health,
    checkAgain: ({ writeId }) => org.admin.post(`${org.base}/writes/${writeId}/check`),
  };
}

async function withGmail() {
  const gmail = await startGmail();
  return { ...(await connect("gmail", gmail)), gmail };
}

async function withAds(fields = { settings: { customerId: "123-456-7890" } }) {
  const ads = await startGoogleAds();
  return { ...(await connect("googleads", ads, fields)), ads };
}

const factsOf = (write) => Object.fromEntries(write.request.plan.facts);
const addressesOf = (list = []) => list.map(({ address }) => address);
const MAIL = { to: "ada@acme.example", subject: "Order 7", body: "Thank you." };
const REFUSED = { status: "failed", error: { code: "guard_refused" } };

describe("Gmail", () => {
  test("a sign-in asks for a lasting token, and then shows the mailbox that it reached", async () => {
    const [org, gmail, login] = [await newOrganization(product), await startGmail(), await startSystem()];
    onTestFinished(gmail.stop);
    login.answer = (_request, response) =>
      json(response, 200, { access_token: GOOGLE_TOKEN, token_type: "Bearer", refresh_token: "1//lasting-token" });
    const { oauth } = (await org.admin.get(`${org.base}/integrations`)).items.find(({ kind }) => kind === "gmail");
    const urls = { authorizationUrl: `${login.url}/auth`, tokenUrl: `${login.url}/token` };
    const credential = { type: "oauth2_authorization_code", ...oauth, ...urls, clientId: "ours" };
    const address = `${gmail.url}/gmail/v1/users/me/`;
    await org.admin.post(`${org.base}/connections`, { name: "mail", kind: "gmail", address, credential });
    const asked = new URL((await org.admin.post(`${org.base}/connections/mail/sign-in`)).url).searchParams;
    expect(Object.fromEntries(asked)).toMatchObject({ access_type: "offline", prompt: "consent", scope: oauth.scope });
    await org.admin.post("/oauth/callback", { query: `code=granted&state=${asked.get("state")}` });
    const turnedOn = await org.admin.post(`${org.base}/connections/mail/turn-on`, { operations: ["search"] });
    expect(turnedOn.account).toBe(OWNER);
  });

  test("mail is searched in pages and read in its own charset, and an attachment comes as a file", async () => {
    const { gmail, read, call, agent, classes } = await withGmail();
    expect(classes).toMatchObject({ search: "read", archive: "low", createDraft: "low", trash: "medium" });
    expect([classes.send, classes.reply, classes.sendDraft]).toEqual(["high", "high", "high"]);
    expect(await read("search")).toEqual({ messages: [], nextPageToken: null });

    const pdf = Buffer.from([0x25, 0xff, 0xfe, 0x00, 0x3e]);
    const long = "Größe ".repeat(300);
    const bodies = [
      [partOf("text/plain; charset=windows-1252", [0x47, 0x72, 0xfc, 0xdf, 0x65, 0x20, 0x80]), "Grüße €"],
      [partOf('text/plain; charset="iso-2022-jp"', "\x1b$BF|K\\\x1b(B"), "日本"],
      [partOf("text/plain; charset=iso-2022-jp", "日本"), "日本"],
      [partOf("text/plain; charset=unheard-of", [0xe9]), "é"],
      [partOf("text/plain; charset=utf-8", "\ufeffone\r\ntwo"), "one\ntwo"],
      [partOf("text/html", [...Buffer.from('<meta charset="koi8-r">'), 0xe4, 0xc1]), "Да"],
      [partOf("text/plain", long), long],
      [partOf("text/html", "<style>p{}</style><p>Pay &amp; go</p>"), "Pay & go"],
      [partOf("text/plain", `Key ${GOOGLE_TOKEN}`), expect.not.stringContaining(GOOGLE_TOKEN)],
    ];
    const { id, threadId } = gmail.receive({
      headers: { From: '"Lovelace, Ada" <ada@acme.example>', Subject: "=?ISO-8859-1?Q?M=E4rz?=" },
      snippet: "It&#39;s due",
      parts: [partOf("text/plain", "See the file"), partOf("application/pdf", pdf, "März.pdf")],
    });
    for (const [part] of bodies) gmail.receive({ threadId, parts: [part] });

    const first = await read("search", { limit: 9 });
    expect(await read("search", { limit: 9, pageToken: first.nextPageToken })).toMatchObject({
      messages: [{ messageId: id, from: { name: "Lovelace, Ada" }, subject: "März", snippet: "It's due" }],
      nextPageToken: null,
    });
    const { messages } = await read("getThread", { threadId });
    expect(messages.map(({ body }) => body)).toEqual(["See the file", ...bodies.map(([, text]) => text)]);
    const { attachments } = await read("getMessage", { messageId: id });
    expect(attachments).toEqual([{ partId: "1", filename: "März.pdf", contentType: "application/pdf", size: 5 }]);
    const file = await read("getAttachment", { messageId: id, partId: "1" });
    const fetched = await fetch(file.url, { headers: { authorization: `Bearer ${agent.token}` } });
    expect(Buffer.from(await fetched.arrayBuffer())).toEqual(pdf);
    expect((await call("getMessage", { messageId: "../settings" })).code).toBe("invalid_input");
    expect(gmail.writes()).toEqual([]);
  });

  test("the approver sees every recipient, the whole body, its HTML source and the files, and just that is sent", async () => {
    const { gmail, read, hold, approve } = await withGmail();
    const { id } = gmail.receive({ parts: [partOf("application/pdf", "%PDF", "März.pdf")] });
    const body = `${"Grüße aus Köln. ".repeat(400)}\nThe end.`;
    const html = '<p>Hello</p><p style="display:none">The price list</p><img src="https://tracker.example/1">';
    const write = await hold("send", {
      to: ['"Müller, Jo" <jo@acme.example>', "ada@acme.example"],
      cc: "cc@acme.example",
      bcc: ["hidden@elsewhere.example"],
      subject: "Änderung",
      body,
      html,
      attachments: [
        await read("getAttachment", { messageId: id, partId: "0" }),
        { base64: btoa("a\nb"), filename: "more.eml", contentType: "multipart/mixed; boundary=x" },
      ],
    });
    expect(write.sentence).toBe(
      "Send an email to jo@acme.example, ada@acme.example, cc@acme.example and hidden@elsewhere.example, with 2 attachments",
    );
    expect(factsOf(write)).toEqual({
      To: "Müller, Jo <jo@acme.example>\nada@acme.example",
      Cc: "cc@acme.example",
      Bcc: "hidden@elsewhere.example",
      Subject: "Änderung",
      Body: body,
      "HTML, as it reads": "Hello",
      "HTML source": html,
      Attachments: expect.stringMatching(/^März.pdf \(application\/pdf, 4 bytes.*\nmore.eml \(.*, 3 bytes/),
    });
    expect(gmail.writes()).toEqual([]);

    const { status, output } = await approve(write);
    expect([status, gmail.messages.get(output.messageId).raw]).toEqual(["sent", JSON.parse(write.request.body).raw]);
    expect(gmail.sent).toMatchObject([{ subject: "Änderung", bcc: [{ address: "hidden@elsewhere.example" }] }]);
    expect(gmail.sent[0].attachments.map(({ content }) => Buffer.from(content).toString())).toEqual(["%PDF", "a\nb"]);
    expect([gmail.sent[0].date, gmail.sent[0].messageId]).toEqual([undefined, undefined]);
  });

  test("a line break in a header stays text, and an unclear recipient is refused", async () => {
    const { gmail, act, call } = await withGmail();
    const extra = "Bcc: other@elsewhere.example";
    const encoded = "=?utf-8?Q?Hi=0D=0ABcc:_other@elsewhere.example?=";
    const attachments = [{ base64: "YQ==", filename: `a"\r\n${extra}\r\n\r\n.txt` }];
    for (const gap of ["\r\n", "\n", "\r", "\r\n\r\n"])
      await act("send", { ...MAIL, subject: `Hi${gap}${extra}`, attachments });
    await act("send", { ...MAIL, subject: encoded });
    const parent = gmail.receive({ headers: { Subject: encoded, From: `${encoded} <ada@acme.example>` } });
    await act("reply", { messageId: parent.id, body: "Yes" });
    expect(gmail.sent.map(({ subject }) => subject)).toEqual([
      ...Array(4).fill(`Hi ${extra}`),
      encoded,
      `Re: Hi ${extra}`,
    ]);
    expect(gmail.sent[0].attachments).toMatchObject([{ mimeType: "text/plain" }]);
    expect(gmail.sent.flatMap(({ to }) => addressesOf(to))).toEqual(Array(6).fill(MAIL.to));
    for (const { body } of gmail.writes()) expect(Buffer.from(body.raw, "base64url").toString()).not.toMatch(/^bcc:/im);

    for (const to of [`${MAIL.to}\r\n${extra}`, "ada", "", "a@acme.example b@acme.example"])
      expect((await call("send", { ...MAIL, to })).code, to).toBe("invalid_input");
    expect((await call("send", { ...MAIL, to: [] })).code).toBe("guard_refused");
    expect(gmail.sent).toHaveLength(6);
  });

  test("a reply joins its thread, goes to the Reply-To, and copies in the others only when asked", async () => {
    const { gmail, act, call } = await withGmail();
    const {
      id: messageId,
      threadId,
      headers,
    } = gmail.receive({
      headers: { "Reply-To": "billing@acme.example", Cc: "jo@acme.example, Billing@acme.example", References: "<0@a>" },
    });
    const plain = await act("reply", { messageId, body: "Paid." });
    const toAll = await act("reply", { messageId, body: "Paid.", replyAll: true });
    const followUp = await act("reply", { messageId: plain.output.messageId, body: "Did it arrive?" });
    expect([plain, toAll, followUp].map(({ output }) => output.threadId)).toEqual(Array(3).fill(threadId));
    expect(gmail.sent.map(({ to, cc, subject }) => [...addressesOf(to), ...addressesOf(cc), subject])).toEqual([
      ["billing@acme.example", "Re: Invoice 7"],
      ["billing@acme.example", "jo@acme.example", "Re: Invoice 7"],
      ["billing@acme.example", "Re: Invoice 7"],
    ]);
    expect(gmail.sent[0].references).toBe(`<0@a> ${headers["Message-Id"]}`);
    const nameless = gmail.receive({ headers: { "Message-Id": "" } });
    expect((await call("reply", { messageId: nameless.id, body: "Yes" })).code).toBe("guard_refused");
  });

  test("a draft goes only as its approver saw it, and a person's edit is never overwritten", async () => {
    const { gmail, act, hold, approve, read } = await withGmail();
    const parent = gmail.receive();
    const { draftId } = (await act("createDraft", { replyToMessageId: parent.id, bcc: "b@ours.example", body: "1" }))
      .output;
    await act("updateDraft", { draftId, body: "2" });
    expect((await read("listDrafts")).drafts).toMatchObject([{ draftId, threadId: parent.threadId }]);
    expect(await read("getDraft", { draftId })).toMatchObject({
      subject: "Re: Invoice 7",
      to: [{ address: "ada@acme.example" }],
      bcc: [{ address: "b@ours.example" }],
      body: "2\n",
    });

    const waiting = [await hold("sendDraft", { draftId }), await hold("updateDraft", { draftId, body: "3" })];
    const edited =
      "To: a@acme.example\nTo: b@acme.example\nReply-To: c@elsewhere.example\nSubject: Edited\n\nDate: kept";
    await gmail.editDraft(draftId, edited);
    expect(await Array.fromAsync(waiting, approve)).toMatchObject([REFUSED, REFUSED]);
    expect(gmail.writes()).toHaveLength(2);

    const again = await hold("sendDraft", { draftId });
    expect(factsOf(again)).toEqual({
      To: "a@acme.example\nb@acme.example",
      Subject: "Edited",
      "Other headers": "Reply-To: c@elsewhere.example",
      Body: "Date: kept",
    });
    gmail.meet = () => gmail.editDraft(draftId, "To: late@elsewhere.example\n\nToo late");
    expect((await approve(again)).status).toBe("sent");
    expect([gmail.sent.map(({ subject }) => subject), gmail.drafts.size]).toEqual([["Edited"], 0]);
  });

  test("a replaced draft keeps the sender and the reply address that a person chose", async () => {
    const { gmail, act, hold } = await withGmail();
    const { draftId } = (await act("createDraft", MAIL)).output;
    await gmail.editDraft(draftId, "From: books@ours.example\nReply-To: desk@ours.example\nTo: a@acme.example\n\n1");
    expect(factsOf(await hold("updateDraft", { draftId, body: "2" }))["Other headers"]).toBe(
      "From: books@ours.example\nReply-To: desk@ours.example",
    );
  });

  test("a draft's attachment is downloaded as it will be sent, whatever has become of the draft", async () => {
    const { gmail, act, hold, admin, base } = await withGmail();
    const attachments = [{ base64: "/wD+", filename: "März.pdf" }];
    const { draftId } = (await act("createDraft", { ...MAIL, attachments })).output;
    const { writeId, request } = await hold("sendDraft", { draftId });
    expect(request.plan.files).toMatchObject([{ name: "März.pdf", contentType: "application/pdf", size: 3 }]);

    await gmail.editDraft(draftId, "To: ada@acme.example\n\nNothing attached");
    const url = `${product.url}/api/v1${base}/writes/${writeId}/files/${request.plan.files[0].digest}`;
    const response = await fetch(url, { headers: { cookie: admin.cookie } });
    expect(Buffer.from(await response.bytes()).toString("base64")).toBe("/wD+");
  });

  test("labels, the archive and the trash change what was shown, and a label is no way into the trash", async () => {
    const { gmail, act, call, hold, approve } = await withGmail();
    const message = gmail.receive();
    const { id: messageId, threadId } = message;
    const label = (await act("createLabel", { name: "Paid" })).output;
    await act("modifyLabels", { messageId, add: ["paid"], remove: ["UNREAD"] });
    expect((await act("archive", { threadId })).sentence).toBe("Archive a thread of 1 message from ada@acme.example");
    expect(message.labelIds).toEqual([label.id]);
    for (const add of [["TRASH"], ["spam"], ["Unheard of"], []])
      expect((await call("modifyLabels", { messageId, add })).code).toBe("guard_refused");
    expect((await call("createLabel", { name: "PAID" })).code).toBe("guard_refused");
    expect((await call("trash", { messageId, threadId })).code).toBe("invalid_input");

    const [ofThread, ofMessage] = [await hold("trash", { threadId }), await hold("trash", { messageId })];
    gmail.receive({ threadId });
    message.labelIds.push("STARRED");
    expect([await approve(ofThread), await approve(ofMessage)]).toMatchObject([REFUSED, { status: "sent" }]);
    expect([...gmail.messages.values()].map(({ labelIds }) => labelIds.includes("TRASH"))).toEqual([true, false]);
  });

  test("with its answer lost, each write is found by looking, and its operationId never acts twice", async () => {
    const { gmail, act, call } = await withGmail();
    const { id: messageId } = gmail.receive();
    async function lost(method, input) {
      const [asked, before] = [{ ...input, operationId: method }, gmail.writes().length];
      gmail.drop = "after";
      const { status, writeId, output } = await act(method, asked);
      expect(await call(method, asked), method).toMatchObject({ writeId, status: "sent" });
      expect([status, gmail.writes().length - before], method).toEqual(["sent", 1]);
      return output;
    }
    const sent = await lost("send", MAIL);
    expect(gmail.messages.get(sent.messageId).headers["Message-Id"]).toContain("@mail.gmail.example");
    await lost("reply", { messageId, body: "Yes" });
    const { draftId } = await lost("createDraft", MAIL);
    await lost("updateDraft", { draftId, body: "Better" });
    await lost("sendDraft", { draftId });
    await lost("createLabel", { name: "Paid" });
    await lost("modifyLabels", { messageId, add: ["Paid"] });
    for (const method of ["archive", "trash", "untrash"]) await lost(method, { messageId });
    expect(gmail.sent).toHaveLength(3);
  });

  test("where looking cannot tell, a write stays unknown, and a used-up quota is a plain failure", async () => {
    const { gmail, act, checkAgain, health } = await withGmail();
    await act("send", MAIL);
    gmail.drop = "before";
    const neverSent = await act("send", MAIL);
    gmail.drop = "before";
    const neverTrashed = await act("trash", { messageId: gmail.receive().id });
    Object.assign(gmail, { drop: "after", dropsHeaders: true });
    const unmarked = await act("send", MAIL);
    gmail.meet = googleError(503);
    const unavailable = await act("send", MAIL);
    const unclear = await Array.fromAsync([neverSent, neverTrashed, unmarked, unavailable], checkAgain);
    expect(unclear.map(({ status }) => status)).toEqual(Array(4).fill("unknown"));

    gmail.meet = quotaError();
    expect(await act("send", MAIL)).toMatchObject({
      status: "failed",
      error: { data: { status: 403, cause: "rate_limited" } },
    });
    expect([await health(), gmail.sent.length]).toEqual(["ok", 2]);
  });
});

describe("Google Ads", () => {
  const budget = (amount, more) => ({
    operationId: crypto.randomUUID(),
    campaignId: "11",
    amount,
    currency: "EUR",
    ...more,
  });

  test("a connection with no settings lists its accounts, and its settings pin the account, manager and version", async () => {
    const { ads, account, classes, read, call, set, health } = await withAds({});
    expect(account).toBe("Not pinned: it reaches 123-456-7890, 222-333-4444, 333-444-5555 and 999-000-1111");
    expect(classes).toMatchObject({
      query: "read",
      pauseCampaign: "medium",
      resumeCampaign: "high",
      setBudget: "money",
    });
    expect(await read("listAccounts")).toMatchObject({
      accounts: [
        { customerId: SHOP, name: "Acme Shop", currency: "EUR", manager: false, test: false },
        { customerId: TOKYO, name: "", test: true },
        { customerId: MANAGER, manager: true },
      ],
      otherIds: [CLOSED],
    });
    expect((await call("listCampaigns")).message).toContain("customerId: is required");
    expect((await read("listCampaigns", { customerId: "222-333-4444" })).currency).toBe("JPY");
    expect((await call("listCampaigns", { customerId: CLIENT })).message).toContain("managerId");
    expect([(await call("listCampaigns", { customerId: 1 })).data.cause, await health()]).toEqual(["not_found", "ok"]);

    await set({ settings: { managerId: "999-000-1111", version: "v25" } });
    expect((await read("listAccounts")).accounts.map(({ customerId }) => customerId)).toEqual([MANAGER, CLIENT]);
    expect(ads.received.at(-1).path).toBe(`/v25/customers/${MANAGER}/googleAds:search`);
    await set({ address: `${ads.url}/v26/`, settings: { customerId: CLIENT, managerId: MANAGER } });
    expect((await read("listCampaigns")).currency).toBe("USD");
    expect((await call("listCampaigns", { customerId: SHOP })).code).toBe("guard_refused");
    expect(ads.received.filter(({ headers }) => "developer-token" in headers)).toEqual([]);
  });

  test("campaigns and reports give exact amounts, and a quote in a query's value stays text", async () => {
    const { ads, account, read, call } = await withAds();
    expect(account).toBe("Acme Shop (123-456-7890)");
    expect((await read("listCampaigns")).campaigns).toMatchObject([
      { campaignId: "11", budgetId: "71", budget: { amount: "50.00", period: "daily", shared: true } },
      { campaignId: "12", status: "PAUSED" },
      { campaignId: "14", budget: { amount: "9007199254.75", period: "total", shared: false } },
    ]);
    const days = { from: "2026-12-01", to: "2026-12-31" };
    expect(await read("report", { ...days, byDay: true, limit: 2 })).toMatchObject({
      currency: "EUR",
      rows: [
        { id: "11", name: "Brand", date: "2026-12-01", clicks: 34, cost: "12.345678", conversions: 1.5 },
        { id: "12", impressions: 0, cost: "0.00" },
      ],
      more: true,
    });

    const query = "SELECT campaign.id FROM campaign WHERE campaign.name != ':name' AND campaign.name = :name";
    const named = async (name) => (await read("query", { query, values: { name } })).rows;
    expect(await named(ads.campaigns[12].name)).toEqual([{ campaign: { id: "12" } }]);
    for (const name of ["Brand' AND campaign.id = '11", "Brand\\' AND campaign.id = 11", "Brand\\", '":name$&'])
      expect(await named(name), name).toEqual([]);
    const containing = async (nameContains) => (await read("listCampaigns", { nameContains })).campaigns.length;
    expect(await Array.fromAsync(["'s 100% \\", "%", "_", "' AND campaign.name LIKE '"], containing)).toEqual([
      1, 1, 0, 0,
    ]);
    for (const [method, input] of [
      ["query", { query }],
      ["query", { query, values: { name: "a", nmae: "b" } }],
      ["report", { ...days, campaignId: "11 AND campaign.id = 12" }],
      ["report", { ...days, to: "2026-12-31' AND '" }],
    ])
      expect((await call(method, input)).code).toBe("invalid_input");

    ads.pageSize = 1;
    const some = { query: "SELECT campaign.id FROM campaign WHERE campaign.id IN :ids", values: { ids: [11, 14] } };
    const { nextPageToken: pageToken } = await read("query", some);
    expect(await read("query", { ...some, pageToken })).toEqual({
      rows: [{ campaign: { id: "14" } }],
      nextPageToken: null,
    });
  });

  test("a budget change names every campaign that shares it, and sets exactly that amount", async () => {
    const { ads, hold, approve, act } = await withAds();
    const write = await hold("setBudget", budget("64.10"));
    expect(write.sentence).toBe(
      "Raise the budget shared by 2 campaigns (Brand and Kid's 100% \\ wool) from 50.00 to 64.10 EUR a day",
    );
    expect(factsOf(write)).toMatchObject({
      Campaigns: "Brand (11, enabled)\nKid's 100% \\ wool (12, paused)",
      "Most in a month": "1948.64 EUR",
    });
    expect(ads.writes()).toEqual([]);
    expect((await approve(write)).output).toMatchObject({
      amount: "64.10",
      previousAmount: "50.00",
      campaignIds: ["11", "12"],
    });
    await act("setBudget", budget("9007199254.77", { campaignId: undefined, budgetId: 72 }));
    const resourceName = (id) => `customers/${SHOP}/campaignBudgets/${id}`;
    expect(ads.writes().map(({ body }) => body)).toEqual([
      {
        operations: [
          { update: { resourceName: resourceName(71), amountMicros: "64100000" }, updateMask: "amountMicros" },
        ],
      },
      {
        operations: [
          {
            update: { resourceName: resourceName(72), totalAmountMicros: "9007199254770000" },
            updateMask: "totalAmountMicros",
          },
        ],
      },
    ]);
  });

  test("a wrong currency, a change beyond the cap and a budget that moved are refused with nothing sent", async () => {
    const { ads, call, hold, approve, set } = await withAds();
    const refusals = [
      [budget("60.00", { currency: "USD" }), "currency is not USD"],
      [budget("100.01"), "cap of 100%"],
      [budget("24.99"), "cap of 100%"],
      [budget("60000000"), "cap of 100%"],
      [budget("-60.00"), "more than zero"],
      [budget("60.001"), "2 decimal places"],
      [budget("50"), "already"],
      [budget(60.1), "amount"],
      [budget("60,00"), "amount"],
      [budget("60.00", { operationId: undefined }), "operationId"],
      [budget("60.00", { campaignId: "13" }), "removed"],
      [budget("60.00", { campaignId: "15" }), "no campaign 15"],
    ];
    for (const [input, cause] of refusals) expect((await call("setBudget", input)).message).toContain(cause);

    const [moved, joined] = [await hold("setBudget", budget("100.00")), await hold("setBudget", budget("25.00"))];
    ads.budgets[71].amountMicros = "55000000";
    expect(await approve(moved)).toMatchObject(REFUSED);
    ads.budgets[71].amountMicros = "50000000";
    ads.campaigns[14].budget = "71";
    expect(await approve(joined)).toMatchObject(REFUSED);
    ads.budgets[71].referenceCount = "4";
    expect((await call("setBudget", budget("60.00"))).message).toContain("Not every campaign");

    await set({ settings: { maxChangeAmount: "500" } });
    const inYen = (amount) => call("setBudget", budget(amount, { customerId: TOKYO, campaignId: 15, currency: "JPY" }));
    expect(await Array.fromAsync(["5000.50", "5501", "5500"], inYen)).toMatchObject([
      { message: expect.stringContaining("0 decimal places") },
      { message: expect.stringContaining("cap of 500") },
      { status: "pending" },
    ]);
    expect(ads.writes()).toEqual([]);
  });

  test("of two changes from one amount that are approved at once, only one is sent", async () => {
    const { ads, hold, approve } = await withAds();
    const writes = [await hold("setBudget", budget("60.00")), await hold("setBudget", budget("70.00"))];
    const statuses = (await Promise.all(writes.map(approve))).map(({ status }) => status);
    expect([statuses.sort(), ads.writes().length]).toEqual([["failed", "sent"], 1]);
  });

  test("a resume rests on the budget that its approver saw, and a pause does not", async () => {
    const { ads, hold, approve, call } = await withAds();
    const [pause, resume] = [
      await hold("pauseCampaign", { campaignId: 11 }),
      await hold("resumeCampaign", { campaignId: 12 }),
    ];
    expect(resume.sentence).toContain("with a shared budget of 50.00 EUR a day");
    ads.budgets[71].amountMicros = "500000000";
    expect([await approve(pause), await approve(resume)]).toMatchObject([{ status: "sent" }, REFUSED]);
    expect([ads.campaigns[11].status, ads.campaigns[12].status]).toEqual(["PAUSED", "PAUSED"]);
    expect((await call("pauseCampaign", { campaignId: 11 })).message).toContain("paused already");
  });

  test("a lost answer ends sent if the change is there, stays unknown if it is not, and is never repeated", async () => {
    const { ads, act, call, checkAgain } = await withAds();
    for (const [method, input] of [
      ["setBudget", budget("60.00")],
      ["pauseCampaign", { operationId: "pause", campaignId: 11 }],
      ["resumeCampaign", { operationId: "resume", campaignId: 11 }],
    ]) {
      ads.drop = "after";
      const { writeId } = await act(method, input);
      expect(await call(method, input)).toMatchObject({ writeId, status: "sent" });
    }
    const input = budget("70.00");
    ads.drop = "before";
    await checkAgain(await act("setBudget", input));
    expect([(await call("setBudget", input)).status, ads.writes().length]).toEqual(["unknown", 4]);
    ads.meet = adsError(429, "quotaError", "RESOURCE_EXHAUSTED");
    expect(await act("setBudget", budget("80.00"))).toMatchObject({
      status: "failed",
      error: { data: { cause: "rate_limited" } },
    });
    expect(ads.budgets[71].amountMicros).toBe("60000000");
  });
});

describe("the route rule", () => {
  function rulingOn({ routes }, line, body, headers) {
    const [method, path] = line.split(" ");
    const text = typeof body === "string" ? body : JSON.stringify(body);
    const route = matchRoute(routes, { method, url: `https://provider.test${path}`, body: text, headers });
    return route?.leftToPerson ? "person" : (route?.method ?? (route ? "money" : "missing"));
  }

  test("Gmail's routes are known at each of its hosts and in each spelling", () => {
    const me = "/gmail/v1/users/me";
    const rulings = {
      [`POST ${me}/messages/send`]: "send",
      [`POST /upload${me}/Messages//%73end/?uploadType=media`]: "send",
      "PUT /resumable/upload/gmail/v1/users/a%40b.example/drafts/send": "sendDraft",
      [`POST ${me}/messages/batchModify`]: "modifyLabels",
      [`POST ${me}/threads/1/trash`]: "trash",
      [`DELETE ${me}/threads/1`]: "person",
      [`POST ${me}/messages/1?$httpMethod=DELETE`]: "person",
      [`POST ${me}/messages/BATCHDELETE`]: "person",
      [`PUT ${me}/settings/autoForwarding`]: "person",
      [`POST ${me}/settings/filters`]: "person",
      [`DELETE ${me}/settings/delegates/a@b.example`]: "person",
      "POST /batch": "person",
      "POST /batch/gmail/v1": "person",
      [`GET ${me}/messages/1`]: "getMessage",
      [`GET ${me}/settings/filters`]: "missing",
      [`PATCH ${me}/labels/1`]: "missing",
    };
    for (const [line, ruling] of Object.entries(rulings)) expect(rulingOn(gmailIntegration, line), line).toBe(ruling);
    expect(rulingOn(gmailIntegration, `POST ${me}/messages/1`, {}, { "X-HTTP-Method-Override": "DELETE" })).toBe(
      "person",
    );

    const isGmail = (address) => gmailIntegration.isAt(new URL(`https://${address}`));
    const shared = (...paths) => paths.map((path) => `www.googleapis.com${path}`);
    const own = [
      "gmail.googleapis.com",
      "gmail.mtls.googleapis.com",
      ...shared("", "/Gmail/v1", "/upload", "/batch/gmail/v1"),
    ];
    expect(own.filter(isGmail)).toEqual(own);
    expect(["gmail.googleapis.com.test", ...shared("/drive/v3", "/upload/drive/v3")].filter(isGmail)).toEqual([]);
  });

  test("an Ads mutate is judged by its operations, also when googleAds:mutate wraps them", () => {
    const [amount, resourceName] = [{ update: { amountMicros: "1" } }, "customers/1/campaigns/2"];
    const at = (path) => `POST /v26/customers/1/${path}`;
    for (const [resource, operation, ruling] of [
      ["campaignBudget", amount, "setBudget"],
      ["campaignBudget", { update: { total_amount_micros: 1 } }, "setBudget"],
      ["campaignBudget", { create: { amountMicros: "1" } }, "money"],
      ["campaignBudget", { remove: "x" }, "person"],
      ["campaign", { update: { status: "PAUSED" } }, "pauseCampaign"],
      ["campaign", { update: { status: 2 } }, "resumeCampaign"],
      ["campaign", { update: { status: 4 } }, "person"],
      ["campaign", { update: { status: "PAUSED", campaign_budget: "x" } }, "money"],
      ["campaign", { update: { resourceName }, update_mask: "name, campaignBudget" }, "money"],
      ["campaign", { create: { name: "New" } }, "money"],
      ["campaign", { update: { resourceName, name: "status" }, updateMask: "name" }, "missing"],
      ["adGroup", { update: { status: "PAUSED" } }, "missing"],
    ]) {
      const wrapped = {
        mutate_operations: [{ labelOperation: { remove: "x" } }, { [`${resource}Operation`]: operation }],
      };
      const both = [
        rulingOn(googleads, at(`${resource}s:mutate`), { operations: [operation] }),
        rulingOn(googleads, at("GoogleAds%3Amutate"), wrapped),
      ];
      expect(both, JSON.stringify(operation)).toEqual([ruling, ruling]);
    }
    const rulings = {
      "googleAds:mutate": "money",
      "accountBudgetProposals:mutate": "money",
      "recommendations:apply": "money",
      "experiments/3:graduateExperiment": "money",
      "batchJobs/3:addOperations": "person",
      "customerUserAccesses:mutate": "person",
      "googleAds:searchStream": "query",
    };
    for (const [path, ruling] of Object.entries(rulings))
      expect(rulingOn(googleads, at(path), "\n\x01"), path).toBe(ruling);
    expect(rulingOn(googleads, "POST /$rpc/google.ads.googleads.v26.services.GoogleAdsService/Mutate")).toBe("person");
  });

  test("a custom connection to either provider is refused by the gate, with the built-in not connected", async () => {
    const [org, system] = [await newOrganization(product), await startSystem()];
    const requestBody = { content: { "application/json": { schema: { type: "object" } } } };
    const budgetChange = { mutateOperations: [{ campaignBudgetOperation: { update: { amountMicros: "1" } } }] };
    for (const name of ["gmail", "googleads"])
      await org.admin.post(`${org.base}/connections`, {
        name: `own_${name}`,
        kind: "api",
        address: system.url,
        provider: name,
      });
    async function prove([provider, path, body = {}], index) {
      const at = `${org.base}/connections/own_${provider}/operations/op${index}`;
      await org.admin.ok("PUT", at, { method: "POST", path, requestBody });
      const answer = (await org.admin.request("POST", `${at}/enable`, { input: { body } })).body;
      return answer.data?.method ?? answer.code ?? answer.status;
    }
    const asked = [
      ["gmail", "/upload/gmail/v1/users/me/messages/send"],
      ["gmail", "/gmail/v1/users/me/settings/filters"],
      ["gmail", "/gmail/v1/users/me/watch"],
      ["googleads", "/v26/customers/1/googleAds:mutate", budgetChange],
      ["googleads", "/v26/customers/1/billingSetups:mutate"],
    ];
    expect(await Array.fromAsync(asked, prove)).toEqual([
      "gmail.send",
      "left_to_person",
      "pending",
      "googleads.setBudget",
      "left_to_person",
    ]);
    expect(system.writes()).toEqual([]);
  });
});
