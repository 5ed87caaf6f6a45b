// People who sign in, in each of the ways that there are.
import { createHmac, randomBytes } from "node:crypto";
import { expect } from "vitest";
import { clientOf, PASSWORD } from "./client.ts";
import { allow } from "./oidc.ts";
import { newOrganization } from "./organization.ts";

/** What an authenticator app shows (RFC 6238), now or some half-minutes on. */
export function codeOf(key, steps = 0) {
  const bits = [...key].map((letter) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(letter).toString(2).padStart(5, 0));
  const secret = Buffer.from(
    bits
      .join("")
      .match(/.{8}/g)
      .map((byte) => Number.parseInt(byte, 2)),
  );
  const counter = Buffer.alloc(8);
  counter.writeUInt32BE(Math.floor(Date.now() / 30_000) + steps, 4);
  const mac = createHmac("sha1", secret).update(counter).digest();
  return String((mac.readUInt32BE(mac[19] % 16) % 2 ** 31) % 1e6).padStart(6, 0);
}

/** A caller that keeps its cookies. */
export function visitor(product, cookie = "") {
  const jar = new Map(cookie.split("; ").map((pair) => [pair.split("=")[0], pair]));
  const headers = () => ({ cookie: [...jar.values()].join("; "), origin: product.publicUrl ?? product.url });
  function keep(answer) {
    for (const line of answer.headers.getSetCookie()) jar.set(line.split("=")[0], line.split(";")[0]);
    return answer;
  }
  const client = clientOf(product, headers);
  const auth = async (route, body, more) => keep(await client.request("POST", `/api/auth/${route}`, body, more));
  async function comeBack(query) {
    const url = `${product.url}/api/auth/callback/sso?${query}`;
    const { headers: answer } = keep(await fetch(url, { headers: headers(), redirect: "manual" }));
    return new URL(answer.get("location"), url).searchParams.get("error") ?? "ok";
  }
  const leave = async (body = {}) => allow((await auth("sign-in/sso", body)).body.url);
  return {
    ...client,
    auth,
    cookie: () => headers().cookie,
    leave,
    comeBack,
    bySso: async (body) => comeBack(await leave(body)),
    email: async () => (await client.request("GET", "/me")).body.email,
  };
}

export const newEmail = () => `${randomBytes(4).toString("hex")}@example.test`;
export const invite = async (org, email) =>
  (await org.admin.post(`${org.base}/invitations`, { email, role: "approver" })).url;

export async function withCodes(product) {
  const org = await newOrganization(product);
  const { email, cookie } = await org.member("approver");
  const owner = visitor(product, cookie);
  const { totpURI, backupCodes } = (await owner.auth("two-factor/enable", { password: PASSWORD })).body;
  const key = new URL(totpURI).searchParams.get("secret");
  expect((await owner.auth("two-factor/confirm", { code: codeOf(key) })).status).toBe(200);
  async function begin(password = PASSWORD) {
    const browser = visitor(product);
    const { body } = await browser.auth("sign-in/email", { email, password });
    return { ...browser, body, verify: (code) => browser.auth("two-factor/verify", { code }) };
  }
  return { org, email, owner, key, backupCodes, begin };
}
