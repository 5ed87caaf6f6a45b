// Single sign-on at providers that depart from the usual forms.
import { expect, test } from "vitest";
import { newOrganization } from "./support/organization.ts";
import { isBlocked } from "./support/sign-in-providers.ts";
import { visitor } from "./support/signing-in.ts";
import { productWithSso } from "./support/sso.ts";

const { product, sso } = productWithSso("sqlite", {}, { issuerSuffix: "/" });

test("an issuer that was set with a final slash signs people in, and an answer from another issuer does not", async () => {
  sso.intercept = isBlocked;
  const { email } = await (await newOrganization(product)).member("reader");
  const browser = visitor(product);
  sso.is({ email });
  const query = new URLSearchParams(await browser.leave());
  query.set("iss", `${sso.url}/other`);
  expect(await browser.comeBack(query)).toBe("issuer_mismatch");
  expect([await browser.bySso(), await browser.email()]).toEqual(["ok", email]);
});

test.each([
  ["1", "ok"],
  ["0", "account_not_linked"],
])("Entra's xms_edov of %j gives %s", async (flag, outcome) => {
  const { email } = await (await newOrganization(product)).member("reader");
  sso.is({ email, email_verified: undefined, xms_edov: flag });
  expect(await visitor(product).bySso()).toBe(outcome);
});
