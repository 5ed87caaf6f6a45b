// A file's whole journey on a real Gitea: downloaded, read, and uploaded again after a person's approval.
import { expect, test } from "vitest";
import { pdf, textPage } from "../support/documents.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { sharedProduct } from "../support/product.ts";
import { connect, startGitea } from "./gitea.ts";

const product = sharedProduct("sqlite");

test("an agent reads an invoice's PDF, and attaches it and a CSV to an issue byte for byte", async () => {
  const gitea = await startGitea();
  const invoice = Buffer.concat([pdf([textPage("Total 119.00 EUR")]), Buffer.from("\n%\xff\0\n", "latin1")]);
  const stored = { "Rechnung März.pdf": invoice, "lines.csv": Buffer.from("\uFEFFname;total\r\nMüller;119\r\n") };
  await gitea.api("/user/repos", { name: "ledger", auto_init: true });
  for (const [name, bytes] of Object.entries(stored))
    await gitea.api(`/repos/books/ledger/contents/${encodeURIComponent(name)}`, { content: bytes.toString("base64") });
  for (const title of ["The proof", "Check the invoice"]) await gitea.api("/repos/books/ledger/issues", { title });
  const attached = async () =>
    Object.fromEntries(
      await Array.fromAsync(await gitea.api("/repos/books/ledger/issues/2/assets"), async (asset) => [
        asset.name,
        Buffer.from(await (await fetch(asset.browser_download_url)).arrayBuffer()),
      ]),
    );

  const { org, connection } = await connect(product, gitea);
  const repository = { owner: "books", repo: "ledger" };
  const enable = (operation, input) =>
    org.admin.post(`${connection}/operations/${operation}/enable`, { input: { ...repository, ...input } });
  const proof = await enable("repoGetRawFile", { filepath: "Rechnung März.pdf" });
  await org.approve(await enable("issueCreateIssueAttachment", { index: 1, body: { attachment: proof.output.file } }));
  await org.goLive("clerk", ["gitea"]);
  const client = await mcpClient(product, (await org.agentToken("clerk")).token);
  const call = (operation, input) => callTool(client, `gitea__${operation}`, { ...repository, ...input });

  const { file } = (await call("repoGetRawFile", { filepath: "Rechnung März.pdf" })).output;
  const read = await callTool(client, "run", { code: `return files.text(${JSON.stringify(file)})` });
  expect(read.output).toBe("Total 119.00 EUR");
  const csv = await call("repoGetRawFile", { filepath: "lines.csv" });
  const writes = await Array.fromAsync([file, csv.file], (attachment) =>
    call("issueCreateIssueAttachment", { index: 2, body: { attachment } }),
  );
  expect([writes.map(({ status }) => status), await attached()]).toEqual([["pending", "pending"], {}]);
  for (const write of writes) expect((await org.approve(await org.write(write))).body.status).toBe("sent");
  expect(await attached()).toEqual(stored);
});
