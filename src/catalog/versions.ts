// What a version of an agent, a function or a script is. It never changes once saved, but for its last test and its lost outputs.

import { z } from "zod";
import { identifier, jsonObject, text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import type { Grant } from "./grants.ts";

export const testSchema = z.strictObject({
  name: text(200).optional(),
  input: jsonObject.default({}),
  expected: z.unknown().optional().describe("The output that it must give"),
  outputs: z.record(identifier, z.unknown()).optional().describe("For a script: the outputs of a model's stages"),
});
export type Test = z.infer<typeof testSchema>;

export interface AgentBody {
  kind: "agent";
  instructions: string;
  script: string | null;
  grants: Grant[];
}

/** The folder that works out field lineage adds it here. */
export interface Runnable {
  description: string;
  inputSchema: JsonObject;
  tests: Test[];
  grants: Grant[];
}

export interface FunctionBody extends Runnable {
  kind: "function";
  source: string;
  /** Each name that the source calls, such as `api.finance.getInvoice`, and what that was when it was saved. */
  calls: Record<string, Grant>;
}

export interface Stage {
  name: string;
  when?: string | undefined;
  /** A model's stage has instructions instead. */
  call?: Grant | undefined;
  input?: unknown;
  instructions?: string | undefined;
  grants: Grant[];
}

export interface ScriptBody extends Runnable {
  kind: "script";
  stages: Stage[];
  output?: unknown;
}

export interface Bodies {
  agent: AgentBody;
  function: FunctionBody;
  script: ScriptBody;
}
export type ResourceKind = keyof Bodies;
export type Body = Bodies[ResourceKind];

export interface LastTest {
  at: number;
  by: string;
  passed: boolean;
  results: { name: string; passed: boolean; runId: string | null }[];
  outputShape: { path: string; types: string[] }[];
}

export interface Version<Kind extends ResourceKind = ResourceKind> {
  resourceId: string;
  name: string;
  version: number;
  body: Bodies[Kind];
  lastTest: LastTest | null;
  /** Of a function: outputs of the versions before it that it did not give when it last went live. */
  lostOutputs: string[] | null;
  createdBy: string;
  createdAt: number;
}

/** The shape is recorded over the list of the tests' outputs, and this is that of one output. */
export const testedOutputsOf = ({ lastTest }: Version): LastTest["outputShape"] =>
  (lastTest?.outputShape ?? [])
    .filter(({ path }) => path !== "")
    .map((field) => ({ ...field, path: field.path.replace(/^\[\]\.?/, "") }));

export const isOfKind = <Kind extends ResourceKind>(version: Version, kind: Kind): version is Version<Kind> =>
  version.body.kind === kind;

/** As people write it: `clerk`, `functions.compareInvoice` or `scripts.checkInvoice`. */
export const nameOf = ({ name, body }: Version): string => (body.kind === "agent" ? name : `${body.kind}s.${name}`);
