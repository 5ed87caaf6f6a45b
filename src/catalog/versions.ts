// The types of a version of an agent, a function or a script. Once saved, a version never changes, except for its last
// test and its lost outputs.

import { z } from "zod";
import { identifier, jsonObject, text } from "../platform/input.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Grant, referenceSchema } from "./grants.ts";
import type { Trigger } from "./triggers.ts";

export const testSchema = z.strictObject({
  name: text(200).optional(),
  input: jsonObject.default({}),
  expected: z.unknown().optional().describe("The output that the test must produce"),
  outputs: z
    .record(identifier, z.unknown())
    .optional()
    .describe("For a script: the outputs of a model's stages, and of stages that write, by stage name"),
  writeOutputs: z
    .record(referenceSchema, z.unknown())
    .optional()
    .describe("The outputs to use for writes, by operation, such as desk.createTicket. Defaults to each proof's."),
});
/** In a stored version, `writeOutputs` is keyed by grant key: see resources/tests.ts. */
export type Test = z.infer<typeof testSchema>;

export interface AgentBody {
  kind: "agent";
  instructions: string;
  script: string | null;
  grants: Grant[];
  triggers?: Trigger[];
}

/** The fields that functions and scripts share. impact/ adds `lineage` to this interface. */
export interface Runnable {
  description: string;
  inputSchema: JsonObject;
  tests: Test[];
  grants: Grant[];
}

export interface FunctionBody extends Runnable {
  kind: "function";
  source: string;
  /** Each name that the source calls, such as `api.finance.getInvoice`, with the grant that it resolved to at save. */
  calls: Record<string, Grant>;
}

export interface Stage {
  name: string;
  when?: string | undefined;
  /** The operation or function that the stage calls. A model's stage has `instructions` instead. */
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
  /** For a function: the outputs of earlier versions that this version lacked when it last went live. */
  lostOutputs: string[] | null;
  createdBy: string;
  createdAt: number;
}

/** Returns the fields of one test output. The stored shape describes the list of all the tests' outputs. */
export const testedOutputFields = ({ lastTest }: Version): LastTest["outputShape"] =>
  (lastTest?.outputShape ?? [])
    .filter(({ path }) => path !== "")
    .map((field) => ({ ...field, path: field.path.replace(/^\[\]\.?/, "") }));

export const isOfKind = <Kind extends ResourceKind>(version: Version, kind: Kind): version is Version<Kind> =>
  version.body.kind === kind;

/** Returns a version's name as people write it: `clerk`, `functions.compareInvoice` or `scripts.checkInvoice`. */
export const nameOf = ({ name, body }: Version): string => (body.kind === "agent" ? name : `${body.kind}s.${name}`);
