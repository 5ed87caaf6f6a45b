// Gmail's quota and its limits on size, and what Google says about when to try again.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { withGoogle } from "./support/built-in.ts";
import { partOf, quotaError, startGmail } from "./support/gmail.ts";
import { googleError } from "./support/google.ts";
import { SHOP, startGoogleAds, TOKYO } from "./support/google-ads.ts";
import { sharedProduct } from "./support/product.ts";

const product = sharedProduct("sqlite");
const open = sharedBrowser();

const MB = 1024 * 1024;
const MAIL = { to: "ada@acme.example", subject: "Plans", body: "Attached." };

async function withGmail(count = 0) {
  const gmail = await startGmail();
  const org = await withGoogle(product, "gmail", gmail);
  const newestFirst = Array.from({ length: count }, () => gmail.receive().id).reverse();
  const search = async (input) => (await org.call("search", { limit: 100, ...input })).output;
  /** Receives a mail with an attachment of this size, and reads the attachment. */
  async function keep(mb) {
    const bytes = randomBytes(mb * MB);
    const message = gmail.receive({ parts: [partOf("application/zip", bytes, "plans.zip")] });
    return { bytes, message, file: (await org.call("getAttachment", { messageId: message.id, partId: "0" })).output };
  }
  return { ...org, gmail: gmail.nextMinute(), newestFirst, search, keep };
}

const idsOf = (...pages) => pages.flatMap(({ messages }) => messages.map(({ messageId }) => messageId));

describe("the quota", () => {
  test("a repeated search pays only for the messages that have changed, and shows those changes", async () => {
    const { gmail, search, newestFirst } = await withGmail(100);
    for (let round = 0; round < 5; round++) expect(idsOf(await search())).toEqual(newestFirst);
    expect(6000 - gmail.unitsLeft).toBe(2006 + 4 * 7);

    gmail.nextMinute().relabel(newestFirst[3], { removeLabelIds: ["UNREAD"] });
    expect([(await search()).messages[3].labelIds, 6000 - gmail.unitsLeft]).toEqual([["INBOX"], 27]);

    gmail.relabel(newestFirst[4], { removeLabelIds: ["UNREAD"] });
    gmail.oldestHistoryId = Infinity;
    expect((await search()).messages[4].labelIds).toEqual(["INBOX"]);
    gmail.nextMinute().oldestHistoryId = 0;
    for (const id of [...newestFirst, ...newestFirst.slice(1)]) gmail.relabel(id, { addLabelIds: ["STARRED"] });
    expect((await search()).messages.filter(({ labelIds }) => labelIds.includes("STARRED"))).toHaveLength(100);
  });

  test("one mailbox's summaries are never another's", async () => {
    const [ours, theirs] = [await withGmail(), await withGmail()];
    const [one, other] = [ours, theirs].map(({ gmail }, at) => gmail.receive({ headers: { Subject: `No. ${at}` } }));
    expect(one.id).toBe(other.id);
    expect([await ours.search(), await theirs.search()].map(({ messages }) => messages[0].subject)).toEqual([
      "No. 0",
      "No. 1",
    ]);
  });

  test("a third page of 100 gives what was read, says so, and goes on with no gap and no repeat", async () => {
    const { gmail, call, search, newestFirst, health } = await withGmail(320);
    const first = await search();
    const second = await search({ pageToken: first.nextPageToken });
    const { output: third, notes } = await call("search", { limit: 100, pageToken: second.nextPageToken });
    expect([third.messages.length > 90, third.retryAfterSeconds, notes]).toEqual([
      true,
      60,
      [expect.stringContaining("incomplete")],
    ]);

    const tooSoon = await call("search", { limit: 100, pageToken: third.nextPageToken });
    expect([tooSoon.data, await health()]).toMatchObject([{ cause: "rate_limited", retryAfterSeconds: 60 }, "ok"]);
    gmail.nextMinute();
    const rest = await search({ pageToken: third.nextPageToken });
    expect([idsOf(first, second, third, rest), rest.nextPageToken, rest.retryAfterSeconds]).toEqual([
      newestFirst,
      null,
      undefined,
    ]);
  });

  test("the rest is found although mail has come and gone, in pages of any size", async () => {
    const { gmail, call, search, newestFirst } = await withGmail(12);
    gmail.unitsLeft = 6 + 5 * 20;
    const pages = [await search({ limit: 10 })];
    gmail.nextMinute();
    for (const id of newestFirst.slice(3, 6)) gmail.messages.delete(id);
    for (let count = 0; count < 510; count++) gmail.receive();
    while (pages.at(-1).nextPageToken) pages.push(await search({ limit: 4, pageToken: pages.at(-1).nextPageToken }));
    expect(idsOf(...pages)).toEqual(newestFirst.toSpliced(5, 1));

    for (const id of newestFirst) gmail.messages.delete(id);
    expect((await call("search", { pageToken: pages[0].nextPageToken })).message).toContain("Start again");
  });

  test("drafts and a thread's long bodies are cut short in the same way", async () => {
    const { gmail, call } = await withGmail();
    for (let count = 0; count < 7; count++) await gmail.editDraft(`r-${count}`, "Subject: Later\n\nSoon");
    gmail.unitsLeft = 5 + 5 * 20;
    const { output: first } = await call("listDrafts");
    gmail.nextMinute();
    const { output: rest } = await call("listDrafts", { pageToken: first.nextPageToken });
    expect([first.retryAfterSeconds, first.drafts.length, rest.drafts.map(({ draftId }) => draftId)]).toEqual([
      60,
      5,
      ["r-1", "r-0"],
    ]);

    const parts = [partOf("text/plain", "Long. ".repeat(500))];
    const ids = Array.from({ length: 7 }, () => gmail.receive({ threadId: "t1", parts }).id);
    gmail.unitsLeft = 120 + 5 * 20;
    const { output, notes } = await call("getThread", { threadId: "t1" });
    expect([idsOf(output), output.remainingMessageIds, output.retryAfterSeconds, notes.length]).toEqual([
      ids.slice(0, 5),
      ids.slice(5),
      60,
      1,
    ]);
  });

  test("the wait is Google's own where it names one, and is not guessed for a day's quota", async () => {
    const { gmail, call } = await withGmail();
    async function dataAfter(error) {
      gmail.refuse = () => error;
      return (await call("getProfile")).data;
    }
    const message = `User-rate limit exceeded.  Retry after ${new Date(Date.now() + 7_200_000).toJSON()} (Mail sending)`;
    expect((await dataAfter(quotaError({ message }))).retryAfterSeconds).toBeCloseTo(7200, -3);
    expect((await dataAfter(quotaError({ errors: [] }))).cause).toBe("rate_limited");
    const daily = await dataAfter(googleError(403, { errors: [{ reason: "dailyLimitExceeded" }] }));
    expect([daily.cause, daily.retryAfterSeconds]).toEqual(["rate_limited", undefined]);
    gmail.headers = { "retry-after": "9" };
    for (const error of [quotaError(), googleError(503)]) expect((await dataAfter(error)).retryAfterSeconds).toBe(9);
  });

  test("Google Ads' retryDelay is passed on, also with the accounts that were read before it", async () => {
    const ads = await startGoogleAds();
    const { call } = await withGoogle(product, "googleads", ads);
    const quota = {
      errorCode: { quotaError: "RESOURCE_EXHAUSTED" },
      details: { quotaErrorDetails: { retryDelay: "30.5s" } },
    };
    ads.refuse = ({ path }) => path.includes(TOKYO) && googleError(429, { details: [{ errors: [quota] }] });
    expect((await call("listCampaigns", { customerId: TOKYO })).data).toMatchObject({
      cause: "rate_limited",
      retryAfterSeconds: 31,
    });
    expect((await call("listAccounts")).output).toMatchObject({
      accounts: [{ customerId: SHOP }],
      otherIds: expect.arrayContaining([TOKYO]),
      retryAfterSeconds: 31,
    });
  });
});

describe("large mail", { timeout: 300_000 }, () => {
  test.each([13, 50])("an attachment of %i MB is read", async (mb) => {
    const { keep, download } = await withGmail();
    const { bytes, file } = await keep(mb);
    expect((await download(file)).equals(bytes)).toBe(true);
  });

  test("a reply and a draft are uploaded in their thread, once, even if the answer is lost", async () => {
    const { gmail, keep, act, call, approve, downloadFrom } = await withGmail();
    const { bytes, file, message } = await keep(2);
    const [attachments, { id, threadId }] = [[file], message];
    gmail.drop = "after";
    const replied = await act("reply", { messageId: id, body: "Back", attachments });
    const created = await act("createDraft", { replyToMessageId: id, attachments });
    const { draftId } = created.output;
    const updated = await act("updateDraft", { draftId, body: "Better", attachments });
    const waiting = await call("sendDraft", { draftId });
    expect((await downloadFrom(waiting)).equals(bytes)).toBe(true);
    gmail.meet = () => gmail.editDraft(draftId, "To: late@elsewhere.example\nSubject: Re: Invoice 7\n\nToo late");

    expect([replied, created, updated, await approve(waiting)]).toMatchObject(
      Array(4).fill({ status: "sent", output: { threadId } }),
    );
    expect(gmail.writes().map(({ method, path }) => `${method} ${path.replace("/gmail/v1/users/me", "")}`)).toEqual([
      "POST /upload/messages/send",
      "POST /upload/drafts",
      `PUT /upload/drafts/${draftId}`,
      "POST /upload/drafts/send",
    ]);
    expect(gmail.sent.map((mail) => bytes.equals(Buffer.from(mail.attachments[0].content)))).toEqual([true, true]);
  });

  test("25 MB are forwarded as the approval page shows them, and more is refused before it is held", async () => {
    const { gmail, keep, call, admin, base } = await withGmail();
    const { bytes, file } = await keep(25);
    const tooMuch = [{ attachments: [file, { base64: "AA==" }] }, { attachments: [file], body: "日".repeat(400_000) }];
    for (const more of tooMuch) expect((await call("send", { ...MAIL, ...more })).code).toBe("limit_exceeded");
    expect((await admin.get(`${base}/writes`)).items).toEqual([]);

    const write = await call("send", { ...MAIL, attachments: [file] });
    const page = await open(write.approvalUrl, admin);
    page.setDefaultTimeout(120_000);
    await page.getByText("application/zip, 26,214,400 bytes").waitFor();
    await page.getByText("The exact request").click();
    await see(page, /POST .*\/upload\/gmail/);
    await inspect(page, "approval-large-mail");
    const [saved] = await Promise.all([page.waitForEvent("download"), press(page, "Download the whole request")]);
    const shown = readFileSync(await saved.path(), "utf8").split("\n\n")[1];
    await page.close();

    await admin.post(`${base}/writes/${write.writeId}/approve`, { digest: write.digest });
    expect(Buffer.from(shown, "base64").includes(gmail.writes()[0].media.bytes)).toBe(true);
    expect([gmail.sent.length, bytes.equals(Buffer.from(gmail.sent[0].attachments[0].content))]).toEqual([1, true]);
  });

  test("a person's draft with 25 MB is read back by the guard, and sent", async () => {
    const { gmail, act } = await withGmail();
    const bytes = randomBytes(25 * MB);
    const head =
      "To: ada@acme.example\r\nContent-Type: application/zip; name=a.zip\r\nContent-Transfer-Encoding: base64";
    await gmail.editDraft("r-1", `${head}\r\n\r\n${bytes.toString("base64").replace(/.{76}/g, "$&\r\n")}`);
    const { status, error } = await act("sendDraft", { draftId: "r-1" });
    expect({ status, error }).toEqual({ status: "sent" });
    expect(bytes.equals(Buffer.from(gmail.sent[0].attachments[0].content))).toBe(true);
  });
});

test.each([
  [1, "sent"],
  [2, "failed"],
])("if the guard of an approved write loses %i connections, the write is %s", async (lost, status) => {
  const { gmail, call, approve } = await withGmail();
  await gmail.editDraft("r-1", "To: ada@acme.example\r\n\r\nHello");
  const write = await call("sendDraft", { draftId: "r-1" });
  gmail.readsToDrop = lost;
  expect((await approve(write)).status).toBe(status);
  expect(gmail.writes()).toHaveLength(status === "sent" ? 1 : 0);
});
