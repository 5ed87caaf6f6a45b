import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import type { ClientOptions } from "../options.ts";
import { listFiles, SETTINGS_FILE } from "./layout.ts";
import { render } from "./render.ts";
import { connectToOrganization } from "./server.ts";

/** Writes the files into the folder, and removes those left from an earlier export. */
async function replaceFiles(folder: string, files: Map<string, string>): Promise<void> {
  const before = await listFiles(folder);
  // Refuse a folder that is not an export: a repository may have its own scripts/ and AGENTS.md.
  if (before[0] && !before.some(({ name }) => name === SETTINGS_FILE))
    throw new Error(`it has ${before[0].path} but no ${SETTINGS_FILE}, so it is not an earlier export`);
  // Removal comes first: on a case-insensitive file system, a stale file may have the same path as a new one.
  for (const { path } of before.filter(({ path, name }) => name && !files.has(path))) {
    await rm(join(folder, path));
    console.log(`Removed ${path}, which the organization does not have.`);
  }
  for (const [path, text] of files) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
}

/** Runs `countersign export`. */
export async function exportTo(folder: string, options: ClientOptions): Promise<void> {
  const { configuration, drafts, proofs } = await (await connectToOrganization(options)).exported();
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
  if (variables.length > 0) console.log(`The files hold no secrets. They refer to ${variables.join(", ")}.`);
  const prepared = [
    ...proofs.filter(({ status }) => status === "pending").map(({ operation }) => operation),
    ...drafts.map(({ area, name }) => `${area}.${name}`),
  ];
  if (prepared.length > 0)
    console.log(`Exported from a draft or a waiting proof, and not in effect yet: ${prepared.join(", ")}.`);
}
