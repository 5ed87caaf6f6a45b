// A write's `plan` is its guard. It runs before the write is held and again just before it is sent, and the write goes
// only if both give the same plan. So a plan holds all that an approval rests on, and nothing that changes by itself.

import type { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { KeptFile, OperationClass } from "../connector.ts";
import type { HttpRequest } from "../requests.ts";
import type { FileInput, OpenedFile } from "./files.ts";
import type { Answer, ProviderRequest } from "./provider.ts";

export interface Context<Settings> {
  settings: Settings;
  /** Makes a request that changes nothing. A fault is thrown, with the status in its `data`. */
  look(request: ProviderRequest): Promise<Answer>;
  keepFile(bytes: Buffer, contentType: string, name: string | null): Promise<KeptFile>;
}

export interface Planning<Settings> extends Context<Settings> {
  /** The write's id, for a mark by which `check` can find it at the provider. */
  marker: string;
  /** The approver can download each file that is opened. */
  openFile(file: FileInput): Promise<OpenedFile>;
  /** Stands, in a step's JSON, for the value at this path in the answer to the step before. */
  fromEarlier(path: string): string;
}

export interface Plan<Seen = JsonObject> {
  /** Built from what the provider said and from checked values, never from the caller's own words. */
  sentence: string;
  facts: [label: string, value: string][];
  /** Only the last may have an effect that matters. Those before it prepare, such as by an upload. */
  steps: [...ProviderRequest[], ProviderRequest];
  /** Such as `voucher 12`. Two writes about one thing are never sent at the same time. */
  about?: string;
  /** What `result` and `check` need, and whatever else must not have changed at sending. */
  seen: Seen;
}

export interface Sent<Settings, Seen> extends Context<Settings> {
  marker: string;
  seen: Seen;
}

export interface Classed {
  class: OperationClass;
  money?: boolean;
}

interface About<Input, Output> {
  summary: string;
  description?: string;
  input: Input;
  output: Output;
}

interface Reading<Settings, Input, Output> {
  run(input: Input, context: Context<Settings>): Promise<Output>;
}

interface Writing<Settings, Input, Output, Seen> {
  /** How long the provider may take, where that is longer than usual. */
  seconds?: number;
  /** Set where doing it twice does harm. It then waits while the outcome of a write about the same record is unknown. */
  addsUp?: true;
  plan(input: Input, context: Planning<Settings>): Promise<Plan<Seen>>;
  /** Reads files that came from the provider back from the last step, so that the approver can download them too. */
  filesIn?(last: HttpRequest): Promise<OpenedFile[]>;
  result(answer: Answer, context: Sent<Settings, Seen>): Output | Promise<Output>;
  /** After an unclear outcome: the output, if looking shows that it happened. It was sent no earlier than `since`. */
  check?(context: Sent<Settings, Seen> & { since: number }): Promise<Output | undefined>;
}

export type Method = About<z.ZodObject, z.ZodType> &
  Classed &
  Partial<Reading<JsonObject, JsonObject, unknown> & Writing<JsonObject, JsonObject, unknown, JsonObject>> & {
    classOf?(input: JsonObject): Classed;
  };

export const refuse = (message: string, data: JsonObject = {}) => new CountersignError("guard_refused", message, data);

/** The three ways to define a method, typed for an integration's settings. */
export function methodsFor<Settings extends z.ZodObject>(settings: Settings) {
  type Own = z.output<Settings>;
  type Write<Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject> = About<Input, Output> & {
    seen: Seen;
  } & Writing<Own, z.output<Input>, z.input<Output>, z.output<Seen>>;
  type Read<Input extends z.ZodObject, Output extends z.ZodType> = About<Input, Output> &
    Reading<Own, z.output<Input>, z.input<Output>>;

  const typed = <Given extends Context<JsonObject>>(context: Given) => ({
    ...context,
    settings: parseInput(settings, context.settings),
  });

  const read = <Input extends z.ZodObject, Output extends z.ZodType>(spec: Read<Input, Output>): Method => ({
    ...spec,
    class: "read",
    run: async (input, context) => spec.output.parse(await spec.run(parseInput(spec.input, input), typed(context))),
  });

  function write<Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject>(
    spec: Write<Input, Output, Seen> & Classed,
  ): Method {
    const sent = <Given extends Sent<JsonObject, JsonObject>>(context: Given) => ({
      ...typed(context),
      seen: spec.seen.parse(context.seen),
    });
    return {
      ...spec,
      plan: (input, context) => spec.plan(parseInput(spec.input, input), typed(context)),
      result: async (answer, context) => spec.output.parse(await spec.result(answer, sent(context))),
      check: async (context) => spec.output.optional().parse(await spec.check?.(sent(context))),
    };
  }

  /** A general request, which reads or writes by its route. `classOf` throws for a route that is not allowed. */
  const general = <Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject>(
    spec: Read<Input, Output> & Write<Input, Output, Seen> & { classOf(input: z.output<Input>): Classed },
  ): Method => ({
    ...write({ ...spec, class: "high" }),
    run: read(spec).run,
    classOf: (input) => spec.classOf(parseInput(spec.input, input)),
  });

  return { read, write, general };
}
