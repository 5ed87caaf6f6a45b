// The names of the configuration's files. Each is named after its subject, in a way that also works on Windows and
// macOS.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../platform/json.ts";

export const SETTINGS_FILE = "organization.yaml";
export const POLICY_FILE = "policy.yaml";
export const AGENTS_FILE = "AGENTS.md";
export const FOLDERS = ["connections", "functions", "scripts", "agents"] as const;
export type Folder = (typeof FOLDERS)[number];

/** Windows treats these names as devices, whatever their extension. */
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d|con(in|out)\$)$/i;
/** Files to ignore: a README, and files that editors and file managers leave behind. */
const NOT_CONFIGURATION = /^(\.|thumbs\.db$|desktop\.ini$|readme\.md$)|~$/i;

/**
 * Returns a function that gives each name's file name, without extension. A name that is reserved, or differs from
 * another only in case, gets a suffix. The suffix begins with a hyphen, which no name contains.
 */
export function createFileNamer(names: string[]): (name: string) => string {
  const byLowerCase = Map.groupBy(names, (name) => name.toLowerCase());
  return (name) =>
    RESERVED.test(name) || byLowerCase.get(name.toLowerCase())?.length !== 1
      ? `${name}-${digestOf(name).slice(0, 6)}`
      : name;
}

export interface ConfigFile {
  /** Relative to the configuration's folder, with forward slashes. */
  path: string;
  folder?: Folder;
  /** The file's subject. Undefined if a file in one of `FOLDERS` does not have a valid file name. */
  name: string | undefined;
}

const readEntries = (folder: string) =>
  readdir(folder).then(
    (names) => names.sort(),
    (error) => (error.code === "ENOENT" ? [] : Promise.reject(error)),
  );

/** Lists the files of the configuration. Other files at the top of the folder are ignored. */
export async function listFiles(root: string): Promise<ConfigFile[]> {
  const found: ConfigFile[] = (await readEntries(root)).flatMap((path) => {
    const name = [SETTINGS_FILE, POLICY_FILE, AGENTS_FILE].find(
      (known) => known.toLowerCase() === path.toLowerCase().replace(/\.yml$/, ".yaml"),
    );
    return name ? { path, name } : [];
  });
  for (const folder of FOLDERS) {
    for (const file of await readEntries(join(root, folder))) {
      if (NOT_CONFIGURATION.test(file)) continue;
      const [, name, ending = ""] = /^([a-z_$][\w$]*)(?:-[0-9a-f]{6})?\.(ya?ml|ts)$/i.exec(file) ?? [];
      const fits = folder === "functions" || ending.toLowerCase() !== "ts";
      found.push({ path: `${folder}/${file}`, folder, name: fits ? name : undefined });
    }
  }
  return found;
}
