// The server's side of one run's sandbox. Sandboxed code can reach the outside only by asking for a call, which the
// server answers.
import type { BudgetAccount } from "../platform/budget.ts";
import { CountersignError } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import { publicError } from "../platform/logger.ts";
import { thrownError } from "./failures.ts";
import { createRunBudget } from "./memory.ts";
import type { Pool } from "./pool.ts";
import type { Effect, Program } from "./protocol.ts";
import { openSeat } from "./seat.ts";
import { createStandIns } from "./stand-ins.ts";

/** Handles a call that sandboxed code makes, such as `api.finance.getInvoice`, and returns its output. */
export type Answer = (name: string, input: unknown) => Promise<unknown>;

export interface Sandbox {
  /** Runs a program and returns its result. `name` is the function's name, which error messages mention. */
  evaluate(program: Program & { name?: string }, input: unknown, answer: Answer): Promise<unknown>;
  /** Ends every running program with this error. Sandboxed code cannot catch it. */
  stop(error: CountersignError): void;
  logs: string[];
  /** Returns the account that one call's answer is charged to. Close it when the call has ended. */
  accountForCall(): BudgetAccount;
  /** How long the run has waited for its turn, for memory or for a thread. */
  queuedMs(): number;
  close(): void;
}

/** A program that is running in the worker, and the promise of its result. */
interface Frame extends PromiseWithResolvers<unknown> {
  name: string | undefined;
  answer: Answer;
  /** The errors with which the program's calls failed, by call number. */
  refusals: Map<number, CountersignError>;
}

/** Opens the sandbox of one run. It takes a seat on a thread only when the first program is evaluated. */
export function openSandbox(pool: Pool, orgId: string, callerKey: string): Sandbox {
  const { limits } = pool.settings;
  const frames = new Map<number, Frame>();
  const logs: string[] = [];
  const standIns = createStandIns();
  const key = `${orgId} ${callerKey}`;
  const budget = createRunBudget(pool.budget.open({ owner: key }));
  const seat = openSeat(pool, { orgId, key }, budget, {
    onEffect,
    onLog: (text) => logs.push(standIns.restoreText(text).toWellFormed()),
    onFailure: stop,
  });
  let stopError: CountersignError | undefined;
  let lastFrameId = 0;

  const decode = (json: string) => standIns.restore(parseJson(json, limits.jsonDepth));

  function close() {
    seat.close();
    budget.close();
  }

  function stop(error: CountersignError) {
    stopError ??= error;
    close();
    for (const { reject } of frames.values()) reject(stopError);
    frames.clear();
  }

  async function answerCall(frame: Frame, { frame: id, call, name, json }: Extract<Effect, { type: "call" }>) {
    try {
      const output = await frame.answer(name, decode(json));
      seat.give({ type: "answer", frame: id, call, failed: false, json: standIns.encodeValue(output ?? null) });
    } catch (thrown) {
      const error = publicError(thrown);
      frame.refusals.set(call, error);
      seat.give({ type: "answer", frame: id, call, failed: true, json: JSON.stringify(error) });
    }
  }

  function onEffect(effect: Effect) {
    const frame = frames.get(effect.frame);
    if (!frame) return;
    if (effect.type === "call") return void answerCall(frame, effect);
    frames.delete(effect.frame);
    try {
      const value = decode(effect.json);
      if (effect.type === "returned") frame.resolve(value);
      else frame.reject(thrownError(value, frame.refusals, frame.name, pool.settings));
    } catch (error) {
      frame.reject(
        error instanceof CountersignError ? error : new CountersignError("code_failed", "The result is not JSON."),
      );
    }
  }

  async function startFrame(frame: number, { form, source }: Program, input: unknown) {
    const program = { form, source: await standIns.encodeSource(source) };
    seat.give({ type: "start", frame, program, json: standIns.encodeValue(input) });
  }

  return {
    logs,
    stop,
    close,
    accountForCall: budget.forCall,
    queuedMs: () => seat.queuedMs() + budget.waitedMs(),
    evaluate({ name, form, source }, input, answer) {
      if (stopError) return Promise.reject(stopError);
      const [id, frame] = [++lastFrameId, { ...Promise.withResolvers(), name, answer, refusals: new Map() }];
      frames.set(id, frame);
      startFrame(id, { form, source }, input).catch(frame.reject);
      return frame.promise;
    },
  };
}
