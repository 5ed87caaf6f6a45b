// Whoever made an account for an address keeps nothing once its owner has it, and gains nothing in another organization.
import { afterAll, describe, expect, test } from "vitest";
import { fill, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { clientOf, PASSWORD, signIn, withToken } from "./support/client.ts";
import { linkIn, startMailServer } from "./support/mail.ts";
import { newOrganization, working } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES } from "./support/product.ts";
import { codeOf, invite, newEmail, visitor, withCodes } from "./support/signing-in.ts";
import { productWithSso } from "./support/sso.ts";

const post = await startMailServer();
afterAll(post.stop);

const OWNERS = "the owner's password";
const secretOf = (url) => url.split("#")[1];

async function linkMailed(email, subject) {
  const find = () => post.to(email).findLast((mail) => mail.subject.startsWith(subject));
  await expect.poll(find).toBeDefined();
  return linkIn(find());
}

describe.each(ENGINES)("reclaiming an account, on %s", (engine) => {
  const { product, sso } = productWithSso(engine, { ...post.env });
  const user = (args, input) => countersign(["user", ...args], { env: product.store.env, input });
  const tokenOf = async (person) => withToken(product, (await person.post("/tokens", { scope: "use" })).token);

  async function withPassword(email, password) {
    const browser = visitor(product);
    return { ...browser, answer: await browser.auth("sign-in/email", { email, password }) };
  }
  async function resetByMail(email) {
    await clientOf(product).post("/password-reset", { email });
    const secret = secretOf(await linkMailed(email, "Reset"));
    return clientOf(product).post("/password-reset/complete", { secret, password: OWNERS });
  }
  async function turnCodesOn(browser) {
    const { totpURI, backupCodes } = (await browser.auth("two-factor/enable", { password: PASSWORD })).body;
    await browser.auth("two-factor/confirm", { code: codeOf(new URL(totpURI).searchParams.get("secret")) });
    return backupCodes;
  }

  const ways = {
    "a mailed reset": (email) => resetByMail(email).then(() => withPassword(email, OWNERS)),
    "user password": (email) => user(["password", "--email", email], OWNERS).then(() => withPassword(email, OWNERS)),
    async "a first single sign-on"(email) {
      const browser = visitor(product);
      sso.is({ email });
      await browser.bySso();
      return browser;
    },
  };

  // The three ways share their statements, so one is enough on the second engine.
  const tried = engine === "sqlite" ? Object.keys(ways) : ["user password"];

  test.each(tried)("%s ends all that the earlier holder had, and lets the owner in", async (way) => {
    const org = await working(product);
    await org.goLive("members", ["finance"]);
    const { email, cookie } = await org.member("admin");
    const holder = visitor(product, cookie);
    const [backupCode] = await turnCodesOn(holder);
    const owingCode = await withPassword(email, PASSWORD);
    const token = await tokenOf(holder);
    const agentToken = withToken(product, (await holder.post(`${org.base}/agents/clerk/tokens`)).token);
    const writes = [await org.pay(1, {}, holder), await org.pay(2, {}, token), await org.pay(3, {}, agentToken)];
    const addChannel = (by, name) =>
      by.post(`${org.base}/channels`, { name, kind: "webhook", url: org.system.url, events: [] });
    for (const [by, name] of [
      [holder, "theirs"],
      [org.admin, "ours"],
    ])
      await addChannel(by, name);
    const invitation = secretOf(await invite({ ...org, admin: holder }, newEmail()));

    const owner = await ways[way](email);
    expect((await org.read(owner)).status).toBe(200);
    expect([(await org.read(holder)).status, (await org.read(token)).status]).toEqual([401, 401]);
    expect((await withPassword(email, PASSWORD)).answer.status).toBe(401);
    expect((await owingCode.auth("two-factor/verify", { code: backupCode })).body.code).toBe("invalid_state");
    expect((await owner.get("/api/auth/methods")).account).toMatchObject({ twoFactor: false, addressProved: true });
    expect(await owner.code("POST", "/invitations/inspect", { secret: invitation })).toBe("not_found");
    expect([(await org.read(agentToken)).status, (await org.read()).status]).toEqual([401, 200]);
    expect((await owner.get(`${org.base}/channels`)).items.map(({ name }) => name)).toEqual(["ours"]);
    const statuses = await Array.fromAsync(writes, async (write) => (await org.write(write)).status);
    expect(statuses).toEqual(["cancelled", "cancelled", "cancelled"]);
    expect((await org.read(await tokenOf(owner))).status).toBe(200);

    // The address is proved now, so the agents go on if its owner forgets the password.
    const ownersAgent = withToken(product, (await owner.post(`${org.base}/agents/clerk/tokens`)).token);
    await user(["password", "--email", email], PASSWORD);
    expect((await org.read(ownersAgent)).status).toBe(200);
  });

  test("sign-ins with the old password that race a reset leave no session", async () => {
    const { email } = await (await newOrganization(product)).member("reader");
    await clientOf(product).post("/password-reset", { email });
    const secret = secretOf(await linkMailed(email, "Reset"));
    const reset = clientOf(product).post("/password-reset/complete", { secret, password: OWNERS });
    const browsers = await Promise.all([1, 2, 3, 4, 5, 6].map(() => withPassword(email, PASSWORD)));
    await reset;
    for (const browser of browsers) expect(await browser.email()).toBeUndefined();
  });

  if (engine !== "sqlite") return;

  test("user add does not bring the holder of an unproved address into another organization", async () => {
    const [theirs, org] = [await newOrganization(product), await newOrganization(product)];
    const [holder, colleague] = [await theirs.member("reader"), await theirs.member("reader")];
    const token = await tokenOf(holder);
    const add = ({ email }, input, ...more) =>
      user(["add", "--email", email, "--org", org.name, "--role", "admin", ...more], input);

    expect(await add(holder, "")).toMatchObject({ code: 1, stderr: expect.stringContaining("--keep-password") });
    expect(await holder.code("GET", org.base)).toBe("not_found");
    expect((await add(holder, OWNERS)).stdout).toContain("now has the password that you gave");
    for (const caller of [holder, token]) expect(await caller.code("GET", org.base)).toBe("unauthenticated");
    expect((await (await signIn(product, holder.email, OWNERS)).get(org.base)).role).toBe("admin");

    await add(colleague, "", "--keep-password");
    expect((await colleague.get(org.base)).role).toBe("admin");
  });

  test("a token from before a change of password does not follow the person into another organization", async () => {
    const [theirs, org] = [await newOrganization(product), await newOrganization(product)];
    const person = await theirs.member("reader");
    const [earlier, owner] = [await tokenOf(person), visitor(product, person.cookie)];
    await owner.auth("change-password", { currentPassword: PASSWORD, newPassword: OWNERS });
    const later = await tokenOf(owner);
    await owner.post("/invitations/accept", { secret: secretOf(await invite(org, person.email)) });
    expect([await earlier.code("GET", org.base), await later.code("GET", org.base)]).toEqual(["not_found", "ok"]);
  });

  test("an identity that the provider never verified is unlinked, and the owner's own is not a first link twice", async () => {
    const [org, email] = [await newOrganization(product), newEmail()];
    const [holder, owner] = [visitor(product), visitor(product)];
    const asHolder = () => sso.is({ sub: `holder ${email}`, email, email_verified: false });
    asHolder();
    await holder.bySso({ invitation: secretOf(await invite(org, email)) });
    expect(await holder.email()).toBe(email);
    sso.is({ email });
    await owner.bySso();
    asHolder();
    expect([await holder.email(), await holder.bySso()]).toEqual([undefined, "account_not_linked"]);

    await user(["password", "--email", email], OWNERS);
    sso.is({ email });
    expect(await owner.bySso()).toBe("ok");
    expect((await withPassword(email, OWNERS)).answer.status).toBe(200);
  });

  test("codes outlast a reset for someone who joined by the mailed invitation", async () => {
    const [org, email] = [await newOrganization(product), newEmail()];
    await invite(org, email);
    const secret = secretOf(await linkMailed(email, "Join"));
    await clientOf(product).post("/invitations/accept", { secret, name: "Invited", password: PASSWORD });
    await turnCodesOn(await withPassword(email, PASSWORD));
    expect(await resetByMail(email)).toMatchObject({ twoFactorRemoved: false });
    expect((await withPassword(email, OWNERS)).answer.body).toMatchObject({ twoFactorRedirect: true });
  });

  const open = sharedBrowser();

  test("in the console, turning codes on mails a link that confirms the address, for that account only", async () => {
    const { org, email, owner, backupCodes } = await withCodes(product);
    const link = await linkMailed(email, "Confirm");
    const body = { secret: secretOf(link) };
    expect(await org.admin.code("POST", "/me/address/confirm", body)).toBe("not_found");
    const account = await open(`${product.url}${org.base}/settings?tab=account`, { cookie: owner.cookie() });
    await press(account, "Mail me a link");
    await see(account, "A link is on its way");
    await inspect(account, "address-unconfirmed");

    const page = await open(link);
    await fill(page, { Email: email, Password: PASSWORD });
    await press(page, "Sign in");
    await fill(page, { Code: backupCodes[0] });
    await press(page, "Sign in");
    await see(page, "Your address is confirmed");
    await inspect(page, "address-confirmed");
    expect(await resetByMail(email)).toMatchObject({ twoFactorRemoved: false });
  });

  test("with no auth_time, money needs our own password, and someone who has none is told how to get one", async () => {
    const org = await working(product);
    await org.admin.ok("PATCH", `${org.finance}/operations/pay`, { money: true });
    await org.admin.ok("PATCH", org.base, { freshSignIn: true });
    const write = await org.pay();
    const { email } = await org.member("approver");
    // As Google does, the provider ignores max_age, and so leaves auth_time out.
    sso.intercept = (request) => {
      request.url = request.url.replace(/&(max_age|prompt)=\w+/g, "");
    };
    sso.is({ email });
    const browser = visitor(product);
    expect(await browser.bySso({ again: true })).toBe("ok");
    expect((await org.approve(write, browser)).body.code).toBe("fresh_sign_in_required");

    const next = `${org.base}/approvals/${write.writeId}`;
    const again = `${product.url}/sign-in?${new URLSearchParams({ next, again: "1" })}`;
    const page = await open(again);
    await press(page, "Continue with Acme ID");
    await press(page, "It is me");
    await see(page, `countersign user password --email ${email}`);
    await inspect(page, "fresh-sign-in-no-password");

    await user(["password", "--email", email], OWNERS);
    await page.goto(again);
    await press(page, "Continue with Acme ID");
    await see(page, "Type your Countersign password");
    await inspect(page, "fresh-sign-in-password");
    await fill(page, { Password: OWNERS });
    await press(page, "Sign in");
    await press(page, "Approve and send");
    await expect.poll(() => org.system.writes()).toHaveLength(1);
  });
});
