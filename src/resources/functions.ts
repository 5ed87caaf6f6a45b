import { byKey, FUNCTIONS, functionGrant, type Grant } from "../catalog/grants.ts";
import type { Test } from "../catalog/versions.ts";
import { GLOBALS, isBuiltIn } from "../kinds/registry.ts";
import { messageOf } from "../platform/errors.ts";
import { didYouMean } from "../platform/spelling.ts";
import { chooseBuiltInConnection } from "../runs/built-in-names.ts";
import { DIRECTORY_NAMES } from "../runs/directory.ts";
import { listAllCallable, namespaceOf } from "../runs/holdings.ts";
import type { Named } from "../sandbox/source/calls.ts";
import { type SourceNote, sourceError } from "../sandbox/source/notes.ts";
import { checkInputs } from "./call-check.ts";
import { findGrant, type Lookup } from "./grants.ts";
import type { Built } from "./save.ts";
import { resolveTests } from "./tests.ts";

const MAX_ERRORS = 10;

/** Finds the grant for a name that the source calls, such as `api.finance.getInvoice`. */
async function findCalledGrant(lookup: Lookup, { name, line, sourceId }: Named): Promise<Grant | undefined> {
  const [space, connectionName = "", operation] = name.split(".");
  if (space === FUNCTIONS) return findGrant(lookup, name);
  if (isBuiltIn(space)) {
    const source = await chooseBuiltInConnection(lookup.snapshot, name, sourceId).catch((error) => {
      throw sourceError([{ message: `${messageOf(error)} In a function, a sourceId must be a string literal.`, line }]);
    });
    return findGrant(lookup, name.replace(space, source.name));
  }
  const connection = lookup.snapshot.connectionsByName.get(connectionName);
  return connection && namespaceOf(connection) === `${space}.${connectionName}`
    ? findGrant(lookup, `${connectionName}.${operation}`)
    : undefined;
}

/** Resolves each name that the source calls to a grant. Throws a source error that lists the unknown names. */
async function resolveCalls(lookup: Lookup, own: string, named: Named[]): Promise<Record<string, Grant>> {
  const calls: Record<string, Grant> = {};
  const unknown: SourceNote[] = [];
  for (const each of named) {
    const { name, line } = each;
    const earlier = calls[name];
    if (DIRECTORY_NAMES.includes(name) || (earlier && !isBuiltIn(name.split(".")[0])) || unknown.length === MAX_ERRORS)
      continue;
    const grant = name === `${FUNCTIONS}.${own}` ? functionGrant(own) : await findCalledGrant(lookup, each);
    if (earlier && earlier.connectionId !== grant?.connectionId)
      unknown.push({
        message: `A function can call ${name} on only one source. Move this call to another function.`,
        line,
      });
    else if (grant) calls[name] = grant;
    else {
      const known = [...listAllCallable(lookup.snapshot).map((held) => held.name), ...DIRECTORY_NAMES];
      unknown.push({ message: `${name} does not exist.${didYouMean(name, known)}`, line });
    }
  }
  if (unknown.length > 0) throw sourceError(unknown);
  return calls;
}

/** Builds a function's body from its source. The parser and the lineage analysis are loaded on first use. */
export async function buildFunction(lookup: Lookup, name: string, source: string, tests: Test[]): Promise<Built> {
  const { named, computed, missingAwaits, undeclared, ...entry } = (
    await import("../sandbox/source/read.ts")
  ).readSource(source, GLOBALS);
  const calls = await resolveCalls(lookup, name, named);
  const grants = [...byKey(Object.values(calls)).values()];
  const lineage = (await import("../impact/lineage/of-function.ts")).lineageWithCalls(source, calls);
  // A call of the function itself will reach this version, and not the live one.
  const written = named.flatMap(({ name: called, inputs }) => {
    const grant = called !== `${FUNCTIONS}.${name}` && calls[called];
    return grant ? inputs.map((input) => ({ name: called, grant, input })) : [];
  });
  return {
    mistakes: [
      ...(await checkInputs(lookup, written)),
      ...missingAwaits.map((note) => ({ code: "missing_await" as const, ...note })),
    ],
    body: { kind: "function", source, tests: await resolveTests(lookup, tests), ...entry, calls, grants, lineage },
    warnings: [
      ...computed.map((note) => ({ code: "computed_name", ...note })),
      ...undeclared.map((note) => ({ code: "undeclared_input", ...note })),
    ],
  };
}
