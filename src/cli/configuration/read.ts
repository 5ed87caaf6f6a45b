// Reads a folder into a configuration, checking each file by itself.
import { join } from "node:path";
import { YAMLException } from "js-yaml";
import type { z } from "zod";
import { policyRulesSchema } from "../../catalog/policy.ts";
import {
  agentSchema,
  type Configuration,
  connectionFileSchema,
  functionSchema,
  settingsSchema,
} from "../../configuration/schema.ts";
import { connectionSettings } from "../../connections/edit.ts";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import { identifier, parseInput } from "../../platform/input.ts";
import { scriptFields } from "../../resources/scripts.ts";
import { readText } from "../read-text.ts";
import type { Faults, Place } from "./faults.ts";
import { AGENTS_FILE, type ConfigFile, type Folder, listFiles, POLICY_FILE, SETTINGS_FILE } from "./layout.ts";
import { normalizeText } from "./render.ts";
import { findPasted, readYaml } from "./yaml.ts";

/** An item together with where it was read. */
export type Placed<Item> = Item & { place: Place };

/** The configuration that the files describe. A part that has no file is undefined, and `apply` leaves it unchanged. */
export type Wanted = { [Key in Folder]: Placed<Configuration[Key][number]>[] } & {
  settings: Placed<Configuration["settings"]> | undefined;
  policy: Placed<NonNullable<Configuration["policy"]>> | undefined;
  agentsMd: string | undefined;
};

const refuse = (message: string) => new CountersignError("invalid_input", message);
const isSource = ({ path }: ConfigFile) => /\.ts$/i.test(path);

/** Reads and validates every file, adding errors to `faults`. References between files are checked later. */
export async function readFolder(root: string, faults: Faults): Promise<Wanted> {
  const all = await listFiles(root).catch((error) =>
    Promise.reject(refuse(`Could not read ${root} (${messageOf(error)}).`)),
  );
  if (all.length === 0)
    throw refuse(`${root} holds no configuration. Check its path, or make it with countersign export.`);
  const firstLineOf = ({ path }: ConfigFile): Place => ({ file: join(root, path), lineOf: () => 1 });

  const seen = new Map<string, ConfigFile>();
  for (const found of all) {
    const key = `${found.folder} ${found.name} ${isSource(found)}`;
    const nameSchema = found.folder === "connections" ? connectionSettings.shape.name : identifier;
    const badName = found.folder && nameSchema.safeParse(found.name).error?.issues[0]?.message;
    if (!found.name)
      faults.add(firstLineOf(found), "", "is not named NAME.yaml, or for a function NAME.ts. Rename or move it");
    else if (badName) faults.add(firstLineOf(found), "", `its name ${badName}`);
    else if (seen.has(key))
      faults.add(firstLineOf(found), "", `is about ${found.name}, as ${seen.get(key)?.path} is. Keep one`);
    else seen.set(key, found);
  }

  const textOf = (found: ConfigFile) =>
    faults.check(firstLineOf(found), async () => normalizeText(await readText(join(root, found.path))));

  async function parseYamlFile<Schema extends z.ZodObject>(found: ConfigFile, text: string, schema: Schema) {
    try {
      const { value = {}, lineOf } = readYaml(text);
      const place: Place = { ...firstLineOf(found), lineOf };
      const fields = await faults.check(place, () => parseInput(schema, value));
      return fields && { ...fields, place };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // Report only the reason, because the full message quotes the file, where someone may have put a secret.
      return faults.add({ ...firstLineOf(found), lineOf: () => (error.mark?.line ?? 0) + 1 }, "", error.reason);
    }
  }

  async function readYamlFile<Schema extends z.ZodObject>(found: ConfigFile | undefined, schema: Schema) {
    const text = found && (await textOf(found));
    if (!found || text === undefined) return undefined;
    const fields = await parseYamlFile(found, text, schema);
    const pasted = fields ? undefined : findPasted(text);
    if (pasted) faults.add({ ...firstLineOf(found), lineOf: () => pasted.line }, "", pasted.message);
    return fields;
  }

  async function readAll<Item>(folder: Folder, read: (found: ConfigFile, name: string) => Promise<Item | undefined>) {
    const items = [];
    for (const found of seen.values()) {
      const item = found.folder === folder && found.name && (await read(found, found.name));
      if (item && found.name) items.push({ ...item, name: found.name });
    }
    return items;
  }

  async function readFunction(found: ConfigFile, name: string) {
    const other = seen.get(`functions ${name} ${!isSource(found)}`);
    if (!isSource(found))
      return other ? undefined : faults.add(firstLineOf(found), "", `has tests, but there is no ${name}.ts`);
    const [source, fields] = [await textOf(found), await readYamlFile(other, functionSchema)];
    return source === undefined ? undefined : { source, tests: fields?.tests ?? [], place: firstLineOf(found) };
  }

  const top = (name: string) => seen.get(`undefined ${name} false`);
  const agentsFile = top(AGENTS_FILE);
  return {
    settings: await readYamlFile(top(SETTINGS_FILE), settingsSchema),
    policy: await readYamlFile(top(POLICY_FILE), policyRulesSchema),
    agentsMd: agentsFile && (await textOf(agentsFile)),
    connections: await readAll("connections", (found) => readYamlFile(found, connectionFileSchema)),
    functions: await readAll("functions", readFunction),
    scripts: await readAll("scripts", (found) => readYamlFile(found, scriptFields)),
    agents: await readAll("agents", (found) => readYamlFile(found, agentSchema)),
  };
}
