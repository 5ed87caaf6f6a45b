import { z } from "zod";
import { byKey, FUNCTIONS, functionGrant, type Grant } from "../../catalog/grants.ts";
import { testSchema } from "../../catalog/versions.ts";
import { text } from "../../platform/input.ts";
import { didYouMean } from "../../platform/spelling.ts";
import { requireShortCode } from "../../runs/code.ts";
import { DIRECTORY_NAMES } from "../../runs/directory.ts";
import { everythingIn, namespaceOf } from "../../runs/holdings.ts";
import type { Named } from "../../sandbox/source/calls.ts";
import { type SourceNote, sourceError } from "../../sandbox/source/notes.ts";
import { inResource } from "../schemas.ts";
import { findGrant, keysOf, type Lookup } from "./grants.ts";
import { lifecycleOf } from "./lifecycle.ts";
import { save, saveAction, testsSchema } from "./save.ts";

const TOLD = 10;

function grantNamed(lookup: Lookup, name: string): Promise<Grant | undefined> | undefined {
  const [space, connectionName = "", operation] = name.split(".");
  if (space === FUNCTIONS) return findGrant(lookup, name);
  const connection = lookup.snapshot.connectionsByName.get(connectionName);
  return connection && namespaceOf(connection) === `${space}.${connectionName}`
    ? findGrant(lookup, `${connectionName}.${operation}`)
    : undefined;
}

async function callsOf(lookup: Lookup, own: string, named: Named[]): Promise<Record<string, Grant>> {
  const calls: Record<string, Grant> = {};
  const unknown: SourceNote[] = [];
  for (const { name, line } of named) {
    if (DIRECTORY_NAMES.includes(name) || name in calls || unknown.length === TOLD) continue;
    const grant = name === `${FUNCTIONS}.${own}` ? functionGrant(own) : await grantNamed(lookup, name);
    if (grant) calls[name] = grant;
    else {
      const known = [...everythingIn(lookup.snapshot).map((held) => held.name), ...DIRECTORY_NAMES];
      unknown.push({ message: `${name} does not exist.${didYouMean(name, known)}`, line });
    }
  }
  if (unknown.length > 0) throw sourceError(unknown);
  return calls;
}

const viewSchema = z.object({
  source: z.string(),
  description: z.string().describe("From the comment on its default export"),
  inputSchema: z.record(z.string(), z.unknown()).describe("From its parameter's type"),
  tests: z.array(testSchema),
});

export const functions = {
  ...lifecycleOf("function", viewSchema, (_snapshot, body) => body),
  save: saveAction("function")
    .input(inResource.extend({ source: text(Number.MAX_SAFE_INTEGER), tests: testsSchema }))
    .handler(({ context, input: { name, source, tests } }) =>
      save(context, name, async (lookup) => {
        requireShortCode(source, context.gate);
        const { named, computed, ...entry } = (await import("../../sandbox/source/read.ts")).readSource(source);
        const calls = await callsOf(lookup, name, named);
        const grants = [...byKey(Object.values(calls)).values()];
        const lineage = (await import("../../impact/lineage/of-function.ts")).lineageOfFunction(
          source,
          keysOf(lookup.snapshot, grants),
        );
        return {
          body: { kind: "function", source, tests, ...entry, calls, grants, lineage },
          warnings: computed.map((note) => ({ code: "computed_name", ...note })),
        };
      }),
    ),
};
