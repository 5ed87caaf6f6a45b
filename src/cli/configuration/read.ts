// Reads a folder into a configuration, checking each file by itself.
import { join } from "node:path";
import { YAMLException } from "js-yaml";
import type { z } from "zod";
import {
  agentSchema,
  type Configuration,
  connectionSchema,
  functionSchema,
  settingsSchema,
} from "../../actions/configuration/schema.ts";
import { connectionSettings } from "../../actions/connections/edit.ts";
import { policyTermsSchema } from "../../catalog/policy.ts";
import { CountersignError, messageOf } from "../../platform/errors.ts";
import { identifier, parseInput } from "../../platform/input.ts";
import { scriptFields } from "../../resources/scripts.ts";
import { contentsOf } from "../client.ts";
import type { Faults, Place } from "./faults.ts";
import { AGENTS_FILE, type Folder, type Found, filesIn, POLICY_FILE, SETTINGS_FILE } from "./layout.ts";
import { plainText } from "./render.ts";
import { readYaml } from "./yaml.ts";

export type Placed<Item> = Item & { place: Place };

/** What has no file is undefined, and is left as it is. */
export type Wanted = { [Key in Folder]: Placed<Configuration[Key][number]>[] } & {
  settings: Placed<Configuration["settings"]> | undefined;
  policy: Placed<NonNullable<Configuration["policy"]>> | undefined;
  agentsMd: string | undefined;
};

const refuse = (message: string) => new CountersignError("invalid_input", message);
const isSource = ({ path }: Found) => /\.ts$/i.test(path);

export async function readFolder(root: string, faults: Faults): Promise<Wanted> {
  const all = await filesIn(root).catch((error) =>
    Promise.reject(refuse(`Could not read ${root} (${messageOf(error)}).`)),
  );
  if (all.length === 0)
    throw refuse(`${root} holds no configuration. Check its path, or make it with countersign export.`);
  const topOf = ({ path }: Found): Place => ({ file: join(root, path), lineOf: () => 1 });

  const seen = new Map<string, Found>();
  for (const found of all) {
    const key = `${found.folder} ${found.name} ${isSource(found)}`;
    const nameSchema = found.folder === "connections" ? connectionSettings.shape.name : identifier;
    const badName = found.folder && nameSchema.safeParse(found.name).error?.issues[0]?.message;
    if (!found.name)
      faults.add(topOf(found), "", "is not named NAME.yaml, or for a function NAME.ts. Rename or move it");
    else if (badName) faults.add(topOf(found), "", `its name ${badName}`);
    else if (seen.has(key))
      faults.add(topOf(found), "", `is about ${found.name}, as ${seen.get(key)?.path} is. Keep one`);
    else seen.set(key, found);
  }

  const textOf = (found: Found) =>
    faults.check(topOf(found), async () => {
      const text = await contentsOf(join(root, found.path));
      if (text.includes("\0")) throw refuse("is not UTF-8 text. Save it as UTF-8.");
      return plainText(text);
    });

  async function parsed<Schema extends z.ZodObject>(found: Found | undefined, schema: Schema) {
    const text = found && (await textOf(found));
    if (!found || text === undefined) return undefined;
    try {
      const { value = {}, lineOf } = readYaml(text);
      const place: Place = { ...topOf(found), lineOf };
      const fields = await faults.check(place, () => parseInput(schema, value));
      return fields && { ...fields, place };
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // Only the reason: the library's message quotes the file, where someone may have put a secret.
      return faults.add({ ...topOf(found), lineOf: () => (error.mark?.line ?? 0) + 1 }, "", error.reason);
    }
  }

  async function each<Item>(folder: Folder, read: (found: Found, name: string) => Promise<Item | undefined>) {
    const items = [];
    for (const found of seen.values()) {
      const item = found.folder === folder && found.name && (await read(found, found.name));
      if (item && found.name) items.push({ ...item, name: found.name });
    }
    return items;
  }

  async function readFunction(found: Found, name: string) {
    const other = seen.get(`functions ${name} ${!isSource(found)}`);
    if (!isSource(found))
      return other ? undefined : faults.add(topOf(found), "", `has tests, but there is no ${name}.ts`);
    const [source, fields] = [await textOf(found), await parsed(other, functionSchema)];
    return source === undefined ? undefined : { source, tests: fields?.tests ?? [], place: topOf(found) };
  }

  const top = (name: string) => seen.get(`undefined ${name} false`);
  const agentsFile = top(AGENTS_FILE);
  return {
    settings: await parsed(top(SETTINGS_FILE), settingsSchema),
    policy: await parsed(top(POLICY_FILE), policyTermsSchema),
    agentsMd: agentsFile && (await textOf(agentsFile)),
    connections: await each("connections", (found) => parsed(found, connectionSchema)),
    functions: await each("functions", readFunction),
    scripts: await each("scripts", (found) => parsed(found, scriptFields)),
    agents: await each("agents", (found) => parsed(found, agentSchema)),
  };
}
