// `npm run test:corpus -- FOLDER…` reads each description that a folder's manifest.tsv lists (file, dialect, operations).
// If the folder, or one named `providers` beside it, holds the descriptions of the built-ins' providers, it checks their requests.

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { findOperations } from "../../src/cli/inspect.ts";
import { identifier } from "../../src/platform/input.ts";
import { checkBuiltIns, providersFolderOf } from "./built-ins.ts";
import { checkGmail } from "./gmail.ts";
import { checkWithPrism } from "./prism.ts";
import { judgeSearch } from "./requests.ts";
import { checkOwnTools, checkTools } from "./tools.ts";

const CALLABLE = 0.99;
/** The dialects that Prism reads, in one file. */
const FOR_PRISM = /^(openapi 3\.[01]\.\d|swagger 2\.0) (json|yaml)$/;

function compileFault({ inputSchema }) {
  try {
    ajv.compile(inputSchema);
    ajv.removeSchema(inputSchema);
  } catch (error) {
    return error.message;
  }
}
const ajv = new Ajv2020({
  strict: false,
  validateFormats: false,
  logger: false,
  inlineRefs: false,
  code: { optimize: false },
});

async function check(folder, { file, dialect, operations: expected }) {
  const { operations, warnings } = await findOperations(join(folder, file));
  const callable = operations.filter(({ definition }) => definition);
  const names = operations.map(({ name }) => name);
  const faults = [
    operations.length !== Number(expected) && `The manifest counts ${expected} operations.`,
    new Set(names).size !== names.length && "Its names are not unique.",
    callable.length < operations.length * CALLABLE && `Under ${CALLABLE * 100}% are callable.`,
    ...names.map((name) => !identifier.safeParse(name).success && `${name} is no identifier.`),
    ...callable.map(({ name, definition }) => compileFault(definition) && `${name}: ${compileFault(definition)}`),
  ].filter(Boolean);
  const prism = FOR_PRISM.test(dialect) ? await checkWithPrism(join(folder, file), callable) : undefined;
  const tools = await checkTools(callable);
  faults.push(...(prism?.faults ?? []), ...tools.faults);

  console.log(
    `${file}: ${operations.length} found, ${callable.length} callable. ${prism?.summary ?? "Prism does not read it."}`,
  );
  console.log(`  ${tools.summary}`);
  for (const warning of warnings) console.log(`  warning: ${warning}`);
  for (const { name, unsupported } of operations)
    if (unsupported) console.log(`  unsupported: ${name}. ${unsupported}`);
  for (const fault of faults) console.log(`  FAULT: ${fault}`);
  return { found: operations.length, callable: callable.length, requests: prism?.passed ?? 0, faults: faults.length };
}

const folders = process.argv.slice(2);
if (folders.length === 0) {
  console.error("Give the folder of descriptions: npm run test:corpus -- FOLDER");
  process.exit(1);
}
const results = [];
const builtIns = [];
for (const folder of folders.filter((each) => providersFolderOf(each) !== resolve(each))) {
  const [head, ...rows] = readFileSync(join(folder, "manifest.tsv"), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split("\t"));
  for (const row of rows)
    results.push(await check(folder, Object.fromEntries(head.map((name, at) => [name, row[at]]))));
}
for (const folder of new Set(folders.map(providersFolderOf).filter(Boolean)))
  builtIns.push(...(await checkBuiltIns(folder)), await checkGmail(folder));

const total = (key, among = results) => among.reduce((sum, result) => sum + result[key], 0);
if (results.length > 0)
  console.log(
    `${results.length} descriptions: ${total("callable")} of ${total("found")} operations callable, ${total("requests")} requests passed Prism, ${total("faults")} faults.`,
  );
console.log(
  builtIns.length > 0
    ? `${builtIns.length} built-ins: ${total("requests", builtIns)} requests checked, ${total("faults", builtIns)} faults.`
    : "The built-ins were not checked: no folder of their providers' descriptions was found.",
);
const isSearchGood = (await judgeSearch(folders)).every(Boolean);
const all = [...results, ...builtIns];
process.exitCode = total("faults", [...all, await checkOwnTools()]) > 0 || all.length === 0 || !isSearchGood ? 1 : 0;
