// Which file holds what. A file is named after its subject, in a way that survives a checkout on Windows or macOS.
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { digestOf } from "../../platform/json.ts";

export const SETTINGS_FILE = "organization.yaml";
export const POLICY_FILE = "policy.yaml";
export const AGENTS_FILE = "AGENTS.md";
export const FOLDERS = ["connections", "functions", "scripts", "agents"] as const;
export type Folder = (typeof FOLDERS)[number];

/** Windows takes these for devices, whatever their ending. */
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d|con(in|out)\$)$/i;
/** What editors and file managers leave behind, and notes for people. */
const NOT_CONFIGURATION = /^(\.|thumbs\.db$|desktop\.ini$|readme\.md$)|~$/i;

/** A name has no hyphen, so a suffix that begins with one is never taken for part of it. */
export function stemsOf(names: string[]): (name: string) => string {
  const twins = Map.groupBy(names, (name) => name.toLowerCase());
  return (name) =>
    RESERVED.test(name) || twins.get(name.toLowerCase())?.length !== 1 ? `${name}-${digestOf(name).slice(0, 6)}` : name;
}

export interface Found {
  /** With forward slashes, from the configuration's folder. */
  path: string;
  folder?: Folder;
  /** Undefined for a file that is in one of our folders and is named as none of ours. */
  name: string | undefined;
}

const entriesOf = (folder: string) =>
  readdir(folder).then(
    (names) => names.sort(),
    (error) => (error.code === "ENOENT" ? [] : Promise.reject(error)),
  );

/** Whatever else is beside them at the top is left alone. */
export async function filesIn(root: string): Promise<Found[]> {
  const found: Found[] = (await entriesOf(root)).flatMap((path) => {
    const name = [SETTINGS_FILE, POLICY_FILE, AGENTS_FILE].find(
      (known) => known.toLowerCase() === path.toLowerCase().replace(/\.yml$/, ".yaml"),
    );
    return name ? { path, name } : [];
  });
  for (const folder of FOLDERS) {
    for (const file of await entriesOf(join(root, folder))) {
      if (NOT_CONFIGURATION.test(file)) continue;
      const [, name, ending = ""] = /^([a-z_$][\w$]*)(?:-[0-9a-f]{6})?\.(ya?ml|ts)$/i.exec(file) ?? [];
      const fits = folder === "functions" || ending.toLowerCase() !== "ts";
      found.push({ path: `${folder}/${file}`, folder, name: fits ? name : undefined });
    }
  }
  return found;
}
