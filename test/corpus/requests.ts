// Judges the search. Each `requests-NAME.json` here is a set of plain requests, as {"description's file": [["request",
// "operationId", …]]}, and a request is answered if one of its operations is in the top three.
// To run it alone: `node test/corpus/requests.ts FOLDER [NAME…]`.

import { existsSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findOperations } from "../../src/cli/inspect.ts";
import { operationName } from "../../src/kinds/api/description/names.ts";
import { rank } from "../../src/runs/guide/ranking/rank.ts";
import { searchableOperation } from "../../src/runs/guide/ranking/searchable.ts";
import { buildIndex } from "../../src/runs/guide/ranking/term-index.ts";

const TOP = 3;
/** The share of a set's requests that must be answered: 54 of the 60 judged ones. The other sets are only reported. */
const NEEDED = { judged: 0.9 };

/** Indexes the callable operations of a description, under the names that Discover gives them. */
export async function indexDescription(path) {
  const held = (await findOperations(path)).operations
    .filter(({ definition }) => definition)
    .map((operation) => ({ ...operation, reference: `system.${operation.name}` }));
  return { held, index: await buildIndex(held.map((each) => searchableOperation(each.reference, each))) };
}

/** Returns a line for each request that is not answered. */
function missesOf({ held, index }, requests) {
  return requests.flatMap(([request, ...ids]) => {
    const right = ids.map((id) => operationName(id, "", ""));
    const unknown = right.find((name) => !held.some((each) => each.name === name));
    if (unknown) throw new Error(`The answer to "${request}" is ${unknown}, but there is no such operation.`);
    const top = rank(index, held, request, TOP).found.map(({ name }) => name);
    if (top.some((name) => right.includes(name))) return [];
    return `"${request}" wants ${right.join(" or ")}, and found ${top.join(", ") || "nothing"}.`;
  });
}

/** Prints a set's score and misses, and returns whether it passes. It is undefined if the folders have none of its files. */
async function judgeSet(folders, name) {
  const set = Object.entries(JSON.parse(readFileSync(join(import.meta.dirname, `requests-${name}.json`), "utf8")));
  const pathOf = (file) => folders.map((folder) => join(folder, file)).find(existsSync);
  const absent = set.map(([file]) => file).filter((file) => !pathOf(file));
  if (absent.length > 0) {
    console.log(
      `The ${name} requests were not searched, because these descriptions are missing: ${absent.join(", ")}.`,
    );
    return absent.length === set.length ? undefined : !NEEDED[name];
  }
  let [asked, answered] = [0, 0];
  for (const [file, requests] of set) {
    const misses = missesOf(await indexDescription(pathOf(file)), requests);
    asked += requests.length;
    answered += requests.length - misses.length;
    console.log(`${file}: ${requests.length - misses.length} of ${requests.length} ${name} requests answered.`);
    for (const miss of misses) console.log(`  miss: ${miss}`);
  }
  const needed = Math.ceil(asked * (NEEDED[name] ?? 0));
  console.log(`The ${name} requests: the right operation is in the top three for ${answered} of ${asked}.`);
  if (answered < needed) console.log(`  FAULT: ${needed} are needed.`);
  return answered >= needed;
}

const allSets = () => globSync("requests-*.json", { cwd: import.meta.dirname }).map((file) => file.slice(9, -5));

/** Returns, for each set that the folders have descriptions for, whether it passes. */
export async function judgeSearch(folders, names = allSets()) {
  const verdicts = await Array.fromAsync(names, (name) => judgeSet(folders, name));
  return verdicts.filter((verdict) => verdict !== undefined);
}

if (import.meta.main) {
  const [folder = ".", ...names] = process.argv.slice(2);
  const verdicts = await judgeSearch([folder], names.length > 0 ? names : undefined);
  process.exitCode = verdicts.length > 0 && verdicts.every(Boolean) ? 0 : 1;
}
