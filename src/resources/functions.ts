import { byKey, FUNCTIONS, functionGrant, type Grant } from "../catalog/grants.ts";
import type { Test } from "../catalog/versions.ts";
import { messageOf } from "../platform/errors.ts";
import { didYouMean } from "../platform/spelling.ts";
import { sourceFor } from "../runs/built-in-names.ts";
import { DIRECTORY_NAMES } from "../runs/directory.ts";
import { everythingIn, namespaceOf } from "../runs/holdings.ts";
import { isBuiltIn } from "../sandbox/protocol.ts";
import type { Named } from "../sandbox/source/calls.ts";
import { type SourceNote, sourceError } from "../sandbox/source/notes.ts";
import { findGrant, type Lookup } from "./grants.ts";
import type { Built } from "./save.ts";

const TOLD = 10;

async function grantNamed(lookup: Lookup, { name, line, sourceId }: Named): Promise<Grant | undefined> {
  const [space, connectionName = "", operation] = name.split(".");
  if (space === FUNCTIONS) return findGrant(lookup, name);
  if (isBuiltIn(space)) {
    const source = await sourceFor(lookup.snapshot, name, sourceId).catch((error) => {
      throw sourceError([{ message: `${messageOf(error)} In a function, a sourceId is written out as text.`, line }]);
    });
    return findGrant(lookup, name.replace(space, source.name));
  }
  const connection = lookup.snapshot.connectionsByName.get(connectionName);
  return connection && namespaceOf(connection) === `${space}.${connectionName}`
    ? findGrant(lookup, `${connectionName}.${operation}`)
    : undefined;
}

async function callsOf(lookup: Lookup, own: string, named: Named[]): Promise<Record<string, Grant>> {
  const calls: Record<string, Grant> = {};
  const unknown: SourceNote[] = [];
  for (const each of named) {
    const { name, line } = each;
    const earlier = calls[name];
    if (DIRECTORY_NAMES.includes(name) || (earlier && !isBuiltIn(name.split(".")[0])) || unknown.length === TOLD)
      continue;
    const grant = name === `${FUNCTIONS}.${own}` ? functionGrant(own) : await grantNamed(lookup, each);
    if (earlier && earlier.connectionId !== grant?.connectionId)
      unknown.push({
        message: `A function calls ${name} on one source. Put the other in a function of its own.`,
        line,
      });
    else if (grant) calls[name] = grant;
    else {
      const known = [...everythingIn(lookup.snapshot).map((held) => held.name), ...DIRECTORY_NAMES];
      unknown.push({ message: `${name} does not exist.${didYouMean(name, known)}`, line });
    }
  }
  if (unknown.length > 0) throw sourceError(unknown);
  return calls;
}

/** Builds a function's body from its source. The parser and the lineage analysis are loaded on first use. */
export async function buildFunction(lookup: Lookup, name: string, source: string, tests: Test[]): Promise<Built> {
  const { named, computed, ...entry } = (await import("../sandbox/source/read.ts")).readSource(source);
  const calls = await callsOf(lookup, name, named);
  const grants = [...byKey(Object.values(calls)).values()];
  const lineage = (await import("../impact/lineage/of-function.ts")).lineageWithCalls(source, calls);
  return {
    body: { kind: "function", source, tests, ...entry, calls, grants, lineage },
    warnings: computed.map((note) => ({ code: "computed_name", ...note })),
  };
}
