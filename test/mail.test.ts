import { getCACertificates, setDefaultCACertificates } from "node:tls";
import { expect, inject, onTestFinished, test } from "vitest";
import { addressPolicy } from "../src/platform/egress/addresses.ts";
import { createOutbound } from "../src/platform/egress/egress.ts";
import { mailSender } from "../src/platform/egress/mail.ts";
import { defaultLimits as limits } from "../src/platform/limits.ts";
import { FROM, startMailServer } from "./support/mail.ts";
import { json, startSystem } from "./support/system.ts";

const MAIL = { id: "msg_1", to: "ada@example.test", subject: "Grüße", text: "Hello", html: "<p>Hello</p>" };

async function mailServer(options) {
  const post = await startMailServer(options);
  onTestFinished(post.stop);
  return post;
}

const egressFor = (publicUrl = "http://127.0.0.1:1") =>
  createOutbound(addressPolicy(publicUrl, 1, []), publicUrl).via({ tls: null, proxy: null });

const send = (smtpUrl, { publicUrl, seconds = 30 } = {}) =>
  mailSender({ smtpUrl, mailFrom: FROM, limits })(egressFor(publicUrl), MAIL, seconds);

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

test.each([
  ["https://countersign.example.test", "countersign.example.test"],
  ["http://countersign:4680", "example.test"],
  ["http://localhost:4680", "example.test"],
  ["https://192.0.2.7", "example.test"],
  ["http://[::1]:4680", "example.test"],
  [undefined, "example.test"],
])("with the public URL %s, a relay that wants a domain name is greeted as %s", async (publicUrl, greeting) => {
  const post = await mailServer();
  await mailSender({ smtpUrl: post.env.COUNTERSIGN_SMTP_URL, mailFrom: FROM, publicUrl, limits })(
    egressFor(),
    MAIL,
    30,
  );
  expect(post.mails).toMatchObject([{ greeting }]);
});

/** Microsoft 365, from its documentation: tokens by client credentials, and a mail server that takes only XOAUTH2. */
async function microsoft365() {
  const tenant = { issued: [], mayUse: (_token) => true };
  const signIn = await startSystem();
  signIn.answer = ({ body }, response) => {
    const { client_id, client_secret, ...grant } = Object.fromEntries(new URLSearchParams(body));
    if (client_id !== "the-app" || client_secret !== "the~app+secret") {
      const description = `AADSTS7000215: Invalid client secret provided: ${client_secret}`;
      return json(response, 401, { error: "invalid_client", error_description: description });
    }
    if (grant.grant_type !== "client_credentials" || grant.scope !== "https://outlook.office365.com/.default")
      return json(response, 400, { error: "invalid_scope" });
    tenant.issued.push(`access-token-number-${tenant.issued.length}`);
    json(response, 200, { token_type: "Bearer", expires_in: 3599, access_token: tenant.issued.at(-1) });
  };
  const post = await mailServer({
    authOptional: false,
    authMethods: ["XOAUTH2"],
    onAuth: ({ username, accessToken }, _session, done) =>
      tenant.issued.includes(accessToken) && tenant.mayUse(accessToken)
        ? done(null, { user: username })
        : done(new Error(`5.7.3 Authentication unsuccessful for ${accessToken}`)),
  });
  const settings = {
    ...{ smtpUrl: post.env.COUNTERSIGN_SMTP_URL, mailFrom: FROM, limits },
    ...{ smtpTokenUrl: `${signIn.url}/token`, smtpClientId: "the-app", smtpClientSecret: "the~app+secret" },
  };
  const senderWith = (changes) => mailSender({ ...settings, ...changes }).bind(null, egressFor(), MAIL, 30);
  return { tenant, post, senderWith };
}

test("with OAuth, one token serves several mails, and a refused token is replaced and never shown", async () => {
  const { tenant, post, senderWith } = await microsoft365();
  const sendOne = senderWith();
  await sendOne();
  await sendOne();
  expect(tenant.issued).toHaveLength(1);

  tenant.mayUse = (token) => token !== tenant.issued[0];
  await expect(sendOne()).rejects.toThrow(/unsuccessful for \[redacted\].*OAuth client may send as countersign@/);
  await sendOne();
  await senderWith({ smtpUrl: `smtp://mailbox%40example.test@127.0.0.1:${post.port}` })();
  expect(post.mails.map(({ user }) => user)).toEqual([FROM, FROM, FROM, "mailbox@example.test"]);
});

test("faulty OAuth settings for mail are named, without the secret", async () => {
  const { post, senderWith } = await microsoft365();
  await expect(senderWith({ smtpClientSecret: "a-mistyped-secret" })()).rejects.toThrow(
    /AADSTS7000215: Invalid client secret provided: \[redacted\]/,
  );
  expect(() => senderWith({ smtpClientId: undefined })).toThrow("needs all of");
  expect(() => senderWith({ smtpTokenUrl: "http://login.example.test/token" })).toThrow("must be like https://");
  expect(() => senderWith({ smtpUrl: "smtp://clerk:password@localhost" })).toThrow("leave the password out");
  expect(() => senderWith({ smtpUrl: undefined })).toThrow("give --smtp-url too");
  expect(post.mails).toEqual([]);
});
