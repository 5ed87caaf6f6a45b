import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import type { ClientOptions } from "../options.ts";
import { filesIn, SETTINGS_FILE } from "./layout.ts";
import { render } from "./render.ts";
import { organizationAt } from "./server.ts";

async function replaceFiles(folder: string, files: Map<string, string>): Promise<void> {
  const before = await filesIn(folder);
  // A repository may well have scripts and an AGENTS.md of its own.
  if (before[0] && !before.some(({ name }) => name === SETTINGS_FILE))
    throw new Error(`it has ${before[0].path} but no ${SETTINGS_FILE}, so it is no earlier export`);
  // First, because where letter case does not count, a stale file may be the very one that is written next.
  for (const { path } of before.filter(({ path, name }) => name && !files.has(path))) {
    await rm(join(folder, path));
    console.log(`Removed ${path}, which the organization does not have.`);
  }
  for (const [path, text] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}

export async function exportTo(folder: string, options: ClientOptions): Promise<void> {
  const { configuration, drafts, proofs } = await (await organizationAt(options)).exported();
  const files = render(configuration);
  await replaceFiles(folder, files).catch((error) => {
    throw new CountersignError(
      "invalid_input",
      `Could not export to ${folder}: ${messageOf(error)}. Choose another folder.`,
    );
  });

  console.log(`Wrote ${files.size} ${files.size === 1 ? "file" : "files"} to ${folder}.`);
  const connections = [...files].filter(([path]) => path.startsWith("connections/"));
  const variables = connections.flatMap(([, text]) => [...text.matchAll(/\$\{(\w+__\w+)\}/g)].map(([, name]) => name));
  if (variables.length > 0) console.log(`No secret is in them. They refer to ${variables.join(", ")}.`);
  const prepared = [
    ...proofs.filter(({ status }) => status === "pending").map(({ operation }) => operation),
    ...drafts.map(({ area, name }) => `${area}.${name}`),
  ];
  if (prepared.length > 0) console.log(`Exported as prepared, and not in effect yet: ${prepared.join(", ")}.`);
}
