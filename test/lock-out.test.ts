// A stranger's guesses never lock out a browser that has signed in before, and signing out says when it has failed.
import { afterAll, expect, onTestFinished, test } from "vitest";
import { inspect, press, see, sharedBrowser } from "./support/browser.ts";
import { PASSWORD } from "./support/client.ts";
import { startMailServer } from "./support/mail.ts";
import { newOrganization } from "./support/organization.ts";
import { serve, sharedProduct } from "./support/product.ts";
import { visitor, withCodes } from "./support/signing-in.ts";

const post = await startMailServer();
afterAll(post.stop);

const ENV = {
  ...post.env,
  COUNTERSIGN_LIMIT_SIGN_IN_ATTEMPTS: "1",
  COUNTERSIGN_LIMIT_PASSWORD_RESETS: "1",
  COUNTERSIGN_TRUST_PROXY: "fd00::/8, 127.0.0.1",
};
const product = sharedProduct("postgres", ENV);
const open = sharedBrowser();

const from = (addresses) => ({ "x-forwarded-for": addresses });
const statusOf = async (browser, email, password, headers) =>
  (await browser.auth("sign-in/email", { email, password }, headers)).status;

test("behind a trusted proxy, guesses count against the address that it names, whatever the guesser adds", async () => {
  const { email } = await (await newOrganization(product)).member("reader");
  expect(await statusOf(visitor(product), email, "a guess", from("192.0.2.1"))).toBe(401);
  expect(await statusOf(visitor(product), email, PASSWORD, from("198.51.100.1, 192.0.2.1, fd00::1"))).toBe(429);
  expect(await statusOf(visitor(product), email, PASSWORD, from("192.0.2.2"))).toBe(200);
});

test("a known browser signs in, gives its code and asks for a link on any node, while strangers are shut out", async () => {
  const second = await serve(product.store, { ...ENV, COUNTERSIGN_PUBLIC_URL: product.url });
  onTestFinished(() => second.stop("SIGKILL"));
  const { org, email, owner, backupCodes } = await withCodes(product);
  await owner.auth("sign-out", {});
  const known = visitor({ ...second, publicUrl: product.url }, owner.cookie());
  // A cookie from the stranger's own account, and a forged one, count for nothing.
  const stranger = visitor(product, (await org.member("reader")).cookie);
  const forger = visitor(product, owner.cookie().replace(/(known_[\w-]+=)/, "$1x"));
  for (let n = 1; n <= 5; n++) {
    await statusOf(stranger, email, "a guess", from(`203.0.113.${n}`));
    await stranger.request("POST", "/password-reset", { email }, from(`203.0.113.${n}`));
  }
  for (const browser of [stranger, forger]) {
    expect(await statusOf(browser, email, PASSWORD)).toBe(429);
    expect(await browser.code("POST", "/password-reset", { email })).toBe("too_many_attempts");
  }

  expect(await known.code("POST", "/password-reset", { email })).toBe("ok");
  expect(await statusOf(known, email, PASSWORD)).toBe(200);
  await known.auth("two-factor/verify", { code: backupCodes[0] });
  expect(await known.email()).toBe(email);
  expect([await statusOf(known, email, "a guess"), await statusOf(known, email, "a guess")]).toEqual([401, 429]);
});

test("a sign-out that fails, on the way or in the store, says so and can be tried again", async () => {
  const org = await newOrganization(product);
  const person = await org.member("approver");
  const page = await open(product.url + org.base, person);
  await page.route("**/sign-out", (route) => route.abort(), { times: 1 });
  await press(page, "Sign out");
  await see(page, "You may still be signed in. Countersign could not be reached.");
  await inspect(page, "sign-out-failed");

  await page.route("**/sign-out", (route) => route.fulfill({ contentType: "text/html", body: "<p>Proxy</p>" }), {
    times: 1,
  });
  await press(page, "Try again");
  await see(page, "Something other than Countersign answered");

  await product.store.sql("create rule kept as on delete to sessions do instead nothing");
  await press(page, "Try again");
  await see(page, "The session could not be ended");
  await product.store.sql("drop rule kept on sessions");
  await press(page, "Try again");
  await page.waitForURL("**/sign-in");
  expect(await person.code("GET", "/me")).toBe("unauthenticated");
});
