// Against a real Mailpit on loopback, with its update check off: its API as a connection, and its SMTP port for our mail.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { callTool, mcpClient } from "../support/mcp.ts";
import { newOrganization } from "../support/organization.ts";
import { sharedProduct } from "../support/product.ts";
import { freePort, scratchFolder, serverProgram } from "../support/programs.ts";
import { runServer } from "./run-server.ts";

const PASSWORD = "the-mailpit-password";
const smtpAddress = `127.0.0.1:${await freePort()}`;
const product = sharedProduct("sqlite", {
  COUNTERSIGN_SMTP_URL: `smtp://countersign:${PASSWORD}@${smtpAddress}`,
  COUNTERSIGN_MAIL_FROM: "countersign@example.test",
  COUNTERSIGN_LIMIT_NOTIFY_QUIET_SECONDS: "0.1",
});

async function startMailpit() {
  const cwd = scratchFolder("mailpit");
  const address = `127.0.0.1:${await freePort()}`;
  const flags = [
    ...["--disable-version-check", "--smtp-disable-rdns", "--smtp-auth-allow-insecure", "--quiet"],
    ...["--listen", address, "--smtp", smtpAddress, "--database", join(cwd, "mail.db")],
  ];
  const env = { MP_UI_AUTH: `clerk:${PASSWORD}`, MP_SMTP_AUTH: `countersign:${PASSWORD}` };
  const url = `http://${address}`;
  onTestFinished(await runServer(serverProgram("mailpit", "1.30.1"), flags, { cwd, env }, `${url}/readyz`));
  const headers = { authorization: `Basic ${btoa(env.MP_UI_AUTH)}` };
  return { url, api: async (path) => (await fetch(`${url}/api/v1${path}`, { headers })).json() };
}

test("an agent searches Mailpit, and sends through it only after the approval that our own mail asked for", async () => {
  const mailpit = await startMailpit();
  const org = await newOrganization(product);
  const credential = { type: "basic", username: "clerk", password: PASSWORD };
  await org.admin.post(`${org.base}/connections`, { name: "mail", kind: "api", address: mailpit.url, credential });
  const connection = `${org.base}/connections/mail`;
  const { paths } = await mailpit.api("/swagger.json");
  const described = Object.values(paths).flatMap((item) => Object.keys(item));
  expect(await org.admin.post(`${connection}/discover`)).toMatchObject({ found: described.length });

  const toSupplier = async () =>
    (await mailpit.api("/search?query=to:supplier")).messages.map(({ Subject }) => Subject);
  const mail = (Subject) => ({
    body: { From: { Email: "books@example.test" }, To: [{ Email: "supplier@example.test" }], Subject, Text: "Größe?" },
  });
  await org.approve(
    await org.admin.post(`${connection}/operations/SendMessageParams/enable`, { input: mail("The proof") }),
  );
  await org.admin.post(`${connection}/operations/SearchParams/enable`, { input: { query: "to:supplier" } });
  await org.goLive("clerk", ["mail"]);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);

  const found = await callTool(client, "mail__SearchParams", { query: "to:supplier", limit: "10" });
  expect(found).toMatchObject({ output: { messages: [{ Subject: "The proof" }] } });
  const write = await callTool(client, "mail__SendMessageParams", mail("Überfällig: INV-4471"));
  expect([write.status, await toSupplier()]).toEqual(["pending", ["The proof"]]);
  await expect
    .poll(async () => (await mailpit.api(`/search?query=${write.writeId}`)).messages)
    .toMatchObject([{ To: [{ Address: "admin@example.test" }], Username: "countersign" }]);

  const { status, output } = (await org.approve(write)).body;
  expect([status, await toSupplier()]).toEqual(["sent", ["Überfällig: INV-4471", "The proof"]]);
  expect((await mailpit.api(`/message/${output.ID}`)).Text).toContain("Größe?");
});
