import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { expect, inject, onTestFinished, test } from "vitest";
import { addressPolicy } from "../src/platform/egress/addresses.ts";
import { createOutbound } from "../src/platform/egress/egress.ts";
import { mailSender } from "../src/platform/egress/mail.ts";
import { FROM, startMailServer } from "./support/mail.ts";

const MAIL = { id: "msg_1", to: "ada@example.test", subject: "Grüße", text: "Hello", html: "<p>Hello</p>" };

async function mailServer(options) {
  const post = await startMailServer(options);
  onTestFinished(post.stop);
  return post;
}

function send(smtpUrl, { publicUrl = "http://127.0.0.1:1", seconds = 30 } = {}) {
  const egress = createOutbound(addressPolicy(publicUrl, 1, []), publicUrl).via({ tls: null, proxy: null });
  return mailSender({ smtpUrl, mailFrom: FROM })(egress, MAIL, seconds);
}

test.each([
  ["smtp", "?tls=required"],
  ["smtps", ""],
])("over %s, a password and a mail reach only a server whose certificate holds", async (scheme, query) => {
  const { ca, server: identity } = inject("certificates");
  const post = await mailServer({
    ...identity,
    secure: scheme === "smtps",
    authOptional: false,
    onAuth: ({ username, password }, _session, done) =>
      password === "p@ss word" ? done(null, { user: username }) : done(new Error(`${password} is wrong`)),
  });
  const urlWith = (password) => `${scheme}://clerk:${password}@localhost:${post.port}${query}`;
  await expect(send(urlWith("p%40ss%20word"))).rejects.toThrow("certificate");

  const usual = getCACertificates();
  onTestFinished(() => setDefaultCACertificates(usual));
  setDefaultCACertificates([ca]);
  await expect(send(urlWith("mistyped-password"))).rejects.toThrow("[redacted] is wrong");
  await send(urlWith("p%40ss%20word"));
  expect(post.mails).toMatchObject([
    { secure: true, user: "clerk", subject: "Grüße", messageId: "<msg_1@example.test>" },
  ]);
});

test("no mail goes to a private address that is not allowed, or in the clear where TLS is required", async () => {
  const post = await mailServer();
  const url = post.env.COUNTERSIGN_SMTP_URL;
  await expect(send(url, { publicUrl: "https://countersign.example.test" })).rejects.toThrow("--allow-network");
  await expect(send(`${url}?tls=required`)).rejects.toThrow("STARTTLS");
  expect(post.mails).toEqual([]);
});

test("a mail server that never answers is given up on", async () => {
  const post = await mailServer({ onConnect() {} });
  await expect(send(post.env.COUNTERSIGN_SMTP_URL, { seconds: 0.2 })).rejects.toThrow("did not answer in time");
});

test("faulty mail settings are refused, without the password", () => {
  const smtpUrl = "smtp://clerk:the-password@localhost";
  expect(() => mailSender({ smtpUrl })).toThrow("--mail-from");
  for (const faulty of [`${smtpUrl}?debug=true`, smtpUrl.replace("smtp", "http"), smtpUrl.replace("-", "%")])
    expect(() => mailSender({ smtpUrl: faulty, mailFrom: FROM })).toThrow(/^--smtp-url must be like(?!.*clerk)/);
});
