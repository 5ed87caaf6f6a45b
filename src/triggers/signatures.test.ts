import { createHmac } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { payloadOf, validSignatures } from "./signatures.ts";

const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";

const verify = (body: string, headers: Record<string, string>, secret = SECRET) =>
  validSignatures({ bytes: Buffer.from(body), header: (name) => headers[name] }, secret);
const keysOf = (body: string, headers: Record<string, string>) =>
  verify(body, headers).map(({ keyOf }) => keyOf(JSON.parse(payloadOf(Buffer.from(body)).toString())));
const hex = (signed: string) => createHmac("sha256", SECRET).update(signed).digest("hex");

test("the example of Standard Webhooks verifies, also beside other signatures, and not once anything is changed", () => {
  const body = '{"test": 2432232314}';
  const headers = {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,AAAA v1a,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  };
  expect(verify(body, headers)).toMatchObject([{ seconds: 1614265330 }]);
  expect(verify(body.replace(" ", ""), headers)).toEqual([]);
  for (const name of Object.keys(headers)) expect(verify(body, { ...headers, [name]: "1" })).toEqual([]);
});

test("a Standard Webhooks message is known by its id, however often it is signed anew", () => {
  const signed = (id: string, seconds: number) =>
    keysOf("{}", {
      "webhook-id": id,
      "webhook-timestamp": String(seconds),
      "webhook-signature": new Webhook(SECRET).sign(id, new Date(seconds * 1000), "{}"),
    });
  expect(new Set([...signed("a", 1), ...signed("a", 2), ...signed("b", 2)]).size).toBe(2);
});

test("a secret that is not base64 does not become an empty key", () => {
  const signature = `v1,${createHmac("sha256", "").update("a.1.{}").digest("base64")}`;
  expect(
    verify("{}", { "webhook-id": "a", "webhook-timestamp": "1", "webhook-signature": signature }, "!".repeat(20)),
  ).toEqual([]);
});

test("GitHub's example verifies, under Gitea's header too, and a part of its signature does not", () => {
  const signature = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  const count = (headers: Record<string, string>) =>
    verify("Hello, World!", headers, "It's a Secret to Everybody").length;
  expect(count({ "x-hub-signature-256": `sha256=${signature}` })).toBe(1);
  expect(count({ "x-gitea-signature": signature })).toBe(1);
  expect(count({ "x-gitea-signature": signature.slice(0, 32) })).toBe(0);
  expect(count({ "x-hub-signature-256": "sha256=" })).toBe(0);
});

test("a form is the same delivery as its JSON, whether GitHub or Gitea signed it", () => {
  const json = '{"title":"Ü + 1 & 2"}';
  const form = String(new URLSearchParams({ payload: json }));
  const [key] = keysOf(json, { "x-gitea-signature": hex(json) });
  expect(keysOf(form, { "x-hub-signature-256": `sha256=${hex(form)}` })).toEqual([key]);
  expect(keysOf(form, { "x-gitea-signature": hex(json) })).toEqual([key]);
});

test("a Stripe event is known by its id, and only a v1 signature counts", () => {
  const signed = (body: string, seconds: number, scheme = "v1") =>
    keysOf(body, { "stripe-signature": `t=${seconds},v1=${"0".repeat(64)},${scheme}=${hex(`${seconds}.${body}`)}` });
  expect(signed('{"id":"evt_1","pending_webhooks":2}', 1)).toEqual(["event evt_1"]);
  expect(signed('{"id":"evt_1","pending_webhooks":1}', 2)).toEqual(["event evt_1"]);
  expect(signed('{"id":"evt_1"}', 1, "v0")).toEqual([]);
});
