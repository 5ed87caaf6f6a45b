// A write's `plan` is its guard. It runs before the write is held and again just before it is sent, and the write is
// sent only if both runs give the same plan. So a plan must hold everything that the approval depends on, and nothing
// that changes by itself.

import type { z } from "zod";
import { CountersignError } from "../../platform/errors.ts";
import { parseInput } from "../../platform/input.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { OperationClass } from "../definition.ts";
import type { HttpRequest, PlannedRequest } from "../requests.ts";
import type { KeptFile } from "../target.ts";
import type { FileInput, OpenedFile } from "./files.ts";
import type { Answer, ProviderRequest } from "./provider.ts";

/** The settings and functions that every method is given. */
export interface Context<Settings> {
  settings: Settings;
  /** Makes a request that changes nothing. Throws on failure, with the status in the error's `data`. */
  look(request: ProviderRequest): Promise<Answer>;
  keepFile(bytes: Buffer, contentType: string, name: string | null): Promise<KeptFile>;
}

/** The context of a read's `run`. */
export interface Running<Settings> extends Context<Settings> {
  /** Names the login, for a cache of the provider's data. It changes whenever the account could have. */
  cacheKey(): string;
  /** Adds a remark to the answer, such as that it is incomplete. */
  note(text: string): void;
}

/** The context of a write's `plan`. */
export interface Planning<Settings> extends Context<Settings> {
  /** The write's id. Put it in the request so that `check` can find the write at the provider. */
  marker: string;
  /** When the write is checked again before sending, the request that was approved. */
  approved?: PlannedRequest | undefined;
  /** Loads a file input, with its true type. The approver can download every file that is opened. */
  openFile(file: FileInput): Promise<OpenedFile>;
  /**
   * Returns a placeholder for a step's JSON. It is replaced by the value at this path in the previous step's response.
   */
  fromEarlier(path: string): string;
}

/** The requests that a write will send, and the description that its approver reads. */
export interface Plan<Seen = JsonObject> {
  /**
   * Says what the write does. Build it from the provider's data and from checked values, never from the caller's text.
   */
  sentence: string;
  facts: [label: string, value: string][];
  /** Only the last step may have a real effect. Earlier steps prepare for it, such as by uploading a file. */
  steps: [...ProviderRequest[], ProviderRequest];
  /**
   * The record that is changed, such as `voucher 12`. Two writes about the same record are never sent at the same time.
   */
  about?: string;
  /** The timeout of each step, if the provider needs longer than usual. */
  seconds?: number | undefined;
  /** The values that `result` and `check` need, and anything else that must be unchanged when the write is sent. */
  seen: Seen;
}

/** The context of a write that has been sent, for `result` and `check`. */
export interface Sent<Settings, Seen> extends Context<Settings> {
  marker: string;
  seen: Seen;
}

export interface Classed {
  class: OperationClass;
  money?: boolean;
}

interface Info<Input, Output> {
  summary: string;
  description?: string;
  input: Input;
  output: Output;
}

interface Reading<Settings, Input, Output> {
  run(input: Input, context: Running<Settings>): Promise<Output>;
}

interface Writing<Settings, Input, Output, Seen> {
  /** The size of the largest answer, if that is more than the usual limit. */
  responseMb?: number;
  /**
   * Set this if a duplicate would do harm. The write then waits while another write about the same record is unknown.
   */
  addsUp?: true;
  plan(input: Input, context: Planning<Settings>): Promise<Plan<Seen>>;
  /**
   * Extracts, from the last step, any files that came from the provider, so that the approver can download them too.
   */
  filesIn?(last: HttpRequest): Promise<OpenedFile[]>;
  result(answer: Answer, context: Sent<Settings, Seen>): Output | Promise<Output>;
  /**
   * Checks a write whose outcome is unknown, and returns its output if it happened. It was sent no earlier than
   * `since`.
   */
  check?(context: Sent<Settings, Seen> & { since: number }): Promise<Output | undefined>;
}

/** A method with its types erased, as the connector runs it. */
export type Method = Info<z.ZodObject, z.ZodType> &
  Classed &
  Partial<Reading<JsonObject, JsonObject, unknown> & Writing<JsonObject, JsonObject, unknown, JsonObject>> & {
    classOf?(input: JsonObject): Classed;
  };

/** Creates the error with which a guard refuses a write. */
export const refuse = (message: string, data: JsonObject = {}) => new CountersignError("guard_refused", message, data);

/** Returns the three functions that define a method, typed for an integration's settings. */
export function methodsFor<Settings extends z.ZodObject>(settings: Settings) {
  type Own = z.output<Settings>;
  type Write<Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject> = Info<Input, Output> & {
    seen: Seen;
  } & Writing<Own, z.output<Input>, z.input<Output>, z.output<Seen>>;
  type Read<Input extends z.ZodObject, Output extends z.ZodType> = Info<Input, Output> &
    Reading<Own, z.output<Input>, z.input<Output>>;

  const parsed = <Given extends Context<JsonObject>>(context: Given) => ({
    ...context,
    settings: parseInput(settings, context.settings),
  });

  const read = <Input extends z.ZodObject, Output extends z.ZodType>(spec: Read<Input, Output>): Method => ({
    ...spec,
    class: "read",
    run: async (input, context) => spec.output.parse(await spec.run(parseInput(spec.input, input), parsed(context))),
  });

  function write<Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject>(
    spec: Write<Input, Output, Seen> & Classed,
  ): Method {
    const sent = <Given extends Sent<JsonObject, JsonObject>>(context: Given) => ({
      ...parsed(context),
      seen: spec.seen.parse(context.seen),
    });
    return {
      ...spec,
      plan: (input, context) => spec.plan(parseInput(spec.input, input), parsed(context)),
      result: async (answer, context) => spec.output.parse(await spec.result(answer, sent(context))),
      check: async (context) => spec.output.optional().parse(await spec.check?.(sent(context))),
    };
  }

  /**
   * Defines a general request, which is a read or a write depending on its route. `classOf` throws for a forbidden
   * route.
   */
  const general = <Input extends z.ZodObject, Output extends z.ZodType, Seen extends z.ZodObject>(
    spec: Read<Input, Output> & Write<Input, Output, Seen> & { classOf(input: z.output<Input>): Classed },
  ): Method => ({
    ...write({ ...spec, class: "high" }),
    run: read(spec).run,
    classOf: (input) => spec.classOf(parseInput(spec.input, input)),
  });

  return { read, write, general };
}
