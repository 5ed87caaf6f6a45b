import { generateKeyPairSync } from "node:crypto";
import { describe, expect, onTestFinished, test } from "vitest";
import { fill, follow, inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { PASSWORD } from "./support/client.ts";
import { newOrganization } from "./support/organization.ts";
import { countersign } from "./support/processes.ts";
import { ENGINES, everythingIn } from "./support/product.ts";
import { codeOf, invite, newEmail, visitor, withCodes } from "./support/signing-in.ts";
import { productWithSso } from "./support/sso.ts";
import { json } from "./support/system.ts";

const ATTEMPTS = 7;

describe.each(ENGINES)("signing in, on %s", (engine) => {
  const { product, sso } = productWithSso(engine);
  const operator = (command, email, input) =>
    countersign(["user", command, "--email", email], { env: product.store.env, input });

  test("single sign-on opens an account whose address the provider has verified, and makes none for a stranger", async () => {
    const org = await newOrganization(product);
    const { email, userId } = await org.member("reader");
    const [invited, browser] = [newEmail(), visitor(product)];
    const invitation = (await invite(org, invited)).split("#")[1];
    for (const [claims, body, outcome] of [
      [{ email: "stranger@example.test" }, {}, "signup_disabled"],
      [{ email: invited }, {}, "signup_disabled"],
      [{ email: "stranger@example.test" }, { invitation }, "other_email"],
      [{ email: invited }, { invitation: "invite_mistyped" }, "invitation_gone"],
      [{ email, email_verified: false }, {}, "account_not_linked"],
      [{ sub: "nameless" }, {}, "email_not_found"],
    ]) {
      sso.is(claims);
      expect(await browser.bySso(body)).toBe(outcome);
      expect(await browser.email()).toBeUndefined();
    }
    expect(
      await product.store.sql(`select id from users where email in ('stranger@example.test', '${invited}')`),
    ).toEqual([]);

    sso.is({ sub: userId, email: email.toUpperCase() });
    expect(await browser.bySso()).toBe("ok");
    expect(await browser.get("/me")).toMatchObject({ userId, organizations: [{ role: "reader" }] });
    const kept = await product.store.sql(
      "select * from accounts where access_token is not null or id_token is not null",
    );
    expect(kept).toEqual([]);

    // Without the provider's word on when the person signed in, the session does not count as recent.
    const started = async () =>
      (await product.store.sql(`select created_at from sessions where user_id = '${userId}'`)).map(
        (row) => +new Date(row.created_at),
      );
    expect(await started()).toContain(0);
    const ts = Math.floor(Date.now() / 1000) - 5;
    sso.is({ sub: userId, email, ts });
    expect(await browser.bySso({ again: true })).toBe("ok");
    expect(await started()).toContain(ts * 1000);
  });

  test("with codes on, a password alone gives no session, and each code works once", async () => {
    const { org, email, key, backupCodes, begin } = await withCodes(product);
    const [first, second] = [await begin(), await begin()];
    expect(first.body).toMatchObject({ twoFactorRedirect: true });
    expect(await first.email()).toBeUndefined();
    expect((await first.verify(codeOf(key, 5))).body.code).toBe("unauthenticated");
    const code = codeOf(key, 1);
    await first.verify(`${code.slice(0, 3)} ${code.slice(3)}`);
    expect(await first.email()).toBe(email);

    expect((await second.verify(code)).body.message).toContain("tried already");
    await second.verify(backupCodes[0]);
    expect(await second.email()).toBe(email);
    expect((await (await begin()).verify(backupCodes[0])).status).toBe(401);
    expect((await visitor(product).auth("two-factor/verify", { code: backupCodes[1] })).body.code).toBe(
      "invalid_state",
    );

    const renewed = (await first.auth("two-factor/backup-codes", { password: PASSWORD })).body.backupCodes;
    const third = await begin();
    expect([(await third.verify(backupCodes[1])).status, (await third.verify(renewed[0])).status]).toEqual([401, 200]);

    const stored = await everythingIn(product.store);
    for (const secret of [key, renewed[1]]) expect(stored).not.toContain(secret);
    expect((await first.auth("two-factor/disable", { password: "not the password" })).status).toBe(400);
    await first.auth("two-factor/disable", { password: PASSWORD });
    expect(await (await begin()).email()).toBe(email);
    expect((await org.log("search=two_factor")).map(({ detail }) => detail.state)).toEqual(["off", "on"]);
  });

  if (engine !== "sqlite") return;

  test("the operator can turn codes off, which ends sessions and sign-ins under way", async () => {
    const { email, owner, backupCodes, begin } = await withCodes(product);
    const underWay = await begin();
    expect((await operator("reset-two-factor", email)).stdout).toContain("password alone");
    expect((await underWay.verify(backupCodes[0])).body.code).toBe("invalid_state");
    expect(await owner.email()).toBeUndefined();
    expect(await (await begin()).email()).toBe(email);
  });

  test("an answer for another browser, under another key, or from an old sign-in when a new one was asked, is refused", async () => {
    const [email, browser] = [product.admin.email, visitor(product)];
    sso.is({ email });
    expect(await visitor(product).comeBack(await browser.leave())).toBe("state_mismatch");

    sso.is({ email, ts: Math.floor(Date.now() / 1000) - 300 });
    expect(await browser.bySso({ again: true })).toBe("not_fresh");

    const { keys } = await (await fetch(`${sso.url}/jwks`)).json();
    const other = generateKeyPairSync("rsa", { modulusLength: 2048 }).publicKey.export({ format: "jwk" });
    sso.intercept = (request, response) => {
      if (request.url === "/jwks") json(response, 200, { keys: [{ ...keys[0], ...other }] });
      return response.headersSent;
    };
    onTestFinished(() => Object.assign(sso, { intercept() {} }));
    expect(await browser.bySso()).toBe("unable_to_get_user_info");
    expect(await browser.email()).toBeUndefined();
    await expect.poll(() => product.printed.stderr).toContain("Single sign-on failed: signature verification failed");
  });

  const open = sharedBrowser();

  test("in a browser, an invited person joins by single sign-on, and is asked anew when a page needs that", async () => {
    const [org, email] = [await newOrganization(product), newEmail()];
    sso.is({ email, name: "The newcomer" });
    const page = await open(`${product.url}/sign-in`);
    await see(page, "Continue with Acme ID");
    await inspect(page, "sign-in-sso");
    await press(page, "Continue with Acme ID");
    await press(page, "It is me");
    await see(page, "You have no account here");
    await inspect(page, "sso-refused");
    await follow(page, "Back");
    await page.waitForURL("**/sign-in");

    await page.goto(await invite(org, email));
    await see(page, "Continue with Acme ID");
    await inspect(page, "invitation-sso");
    await press(page, "Continue with Acme ID");
    await page.waitForURL(`**${org.base}/approvals`);
    expect((await org.admin.get(`${org.base}/members`)).items).toContainEqual(
      expect.objectContaining({ email, name: "The newcomer", role: "approver" }),
    );

    const next = `${org.base}/settings?tab=account`;
    await page.goto(`/sign-in?${new URLSearchParams({ next, again: "1" })}`);
    await press(page, "Continue with Acme ID");
    await press(page, "It is me");
    await see(page, "Signs in with");
    expect(page.url()).toBe(product.url + next);
    expect(sso.asked.at(-1).prompt).toBe("login");
    expect(await page.getByRole("button", { name: /Change password|Set up/ }).count()).toBe(0);
  });

  test("in a browser, a person turns codes on, signs in again with one, and accepts an invitation with a backup code", async () => {
    const org = await newOrganization(product);
    const person = await org.member("approver");
    const account = `${org.base}/settings?tab=account`;
    const page = await open(product.url + account, person);
    const shown = (name) => page.getByRole("figure", { name }).locator("pre").textContent();
    await press(page, "Set up");
    await fill(page, { "Current password": PASSWORD });
    await press(page, "Continue");
    const key = await shown("The key");
    await inspect(page, "two-factor-set-up");
    await fill(page, { Code: codeOf(key) });
    await press(page, "Turn on");
    const backupCodes = (await shown("Backup codes")).split("\n");
    expect(backupCodes).toHaveLength(10);
    await inspect(page, "two-factor-on");

    await page.goto(`/sign-in?${new URLSearchParams({ next: account, again: "1" })}`);
    await fill(page, { Password: PASSWORD });
    await press(page, "Sign in");
    await fill(page, { Code: codeOf(key, 1) });
    await inspect(page, "sign-in-code");
    await press(page, "Sign in");
    await page.waitForURL(product.url + account);

    const other = await newOrganization(product);
    await page.goto(await invite(other, person.email));
    await fill(page, { Password: PASSWORD });
    await press(page, "Join");
    await fill(page, { Code: backupCodes[3] });
    await press(page, "Join");
    await page.waitForURL(`**${other.base}/approvals`);
  });
});

describe("signing in at a public https address", () => {
  const { product } = productWithSso("sqlite", {
    COUNTERSIGN_PUBLIC_URL: "https://countersign.example.test",
    COUNTERSIGN_LIMIT_SIGN_IN_ATTEMPTS: String(ATTEMPTS),
  });

  test("the provider is reached only as the outbound rules allow", async () => {
    const { body } = await visitor(product).auth("sign-in/sso", {});
    expect(body).toMatchObject({ code: "address_refused", message: expect.stringContaining("--allow-network") });
  });

  test("wrong codes are throttled with wrong passwords, however many sign-ins they are spread over", async () => {
    const { backupCodes, begin } = await withCodes(product);
    const browsers = [await begin(), await begin()];
    const statuses = [];
    for (let guess = 0; guess <= ATTEMPTS; guess++)
      statuses.push((await browsers[guess % 2].verify(`wrong-${guess}`)).status);
    expect(statuses).toEqual([...Array(ATTEMPTS).fill(401), 429]);
    expect((await browsers[0].verify(backupCodes[0])).body.code).toBe("too_many_attempts");
    expect((await begin()).body.code).toBe("too_many_attempts");
  });
});

test("serve refuses single sign-on that is half set up, or not over https", async () => {
  const refusals = await Promise.all(
    ["https://login.example.test", "http://login.example.test"].map((url) =>
      countersign(["serve", "--port", "0", "--sso-issuer", url]),
    ),
  );
  expect(refusals[0].stderr).toContain("needs both --sso-issuer and --sso-client-id");
  expect(refusals[1].stderr).toContain("Expected an issuer such as https://");
});
