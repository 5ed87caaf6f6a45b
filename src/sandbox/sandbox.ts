// The server's side of one run's sandbox. Code has no way out but the calls that it asks for, which its owner answers.
// A slow built-in heeds no interrupt, so a run past its limit has its worker terminated.
import { CountersignError } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { exceededError, thrownError } from "./failures.ts";
import type { Lease, Lessee, Pool } from "./pool.ts";
import type { FromWorker, Program, ToWorker } from "./protocol.ts";
import { createStandIns } from "./stand-ins.ts";

/** Answers a call such as `api.finance.getInvoice`. */
export type Answer = (name: string, input: unknown) => Promise<unknown>;

export interface Sandbox {
  /** `name` is a function's, for its errors. */
  evaluate(program: Program & { name?: string }, input: unknown, answer: Answer): Promise<unknown>;
  /** Ends every program with this error, which code cannot catch. */
  stop(error: CountersignError): void;
  logs: string[];
  close(): void;
}

interface Frame extends PromiseWithResolvers<unknown> {
  name: string | undefined;
  answer: Answer;
  refusals: Map<number, CountersignError>;
}

const WATCH_MS = 100;

/** It takes a worker only once there is something to evaluate. */
export function openSandbox(pool: Pool, limits: Limits, lessee: Lessee): Sandbox {
  const frames = new Map<number, Frame>();
  const logs: string[] = [];
  const standIns = createStandIns();
  let leasing: Promise<void> | undefined;
  let lease: Lease | undefined;
  let stopped: CountersignError | undefined;
  let watchdog: NodeJS.Timeout | undefined;
  let lastFrame = 0;

  const send = (message: ToWorker) => lease?.worker.postMessage(message);
  const valueIn = (json: string) => standIns.restore(parseJson(json, limits.jsonDepth));

  function release(sound: boolean) {
    clearInterval(watchdog);
    lease?.worker.off("message", hear).off("exit", died);
    lease?.release(sound);
    lease = undefined;
  }

  function stop(error: CountersignError) {
    stopped ??= error;
    release(false);
    for (const { reject } of frames.values()) reject(stopped);
    frames.clear();
  }

  const died = () => stop(exceededError("memory", limits));

  async function answerCall(frame: Frame, { frame: id, call, name, json }: Extract<FromWorker, { type: "call" }>) {
    try {
      const output = await frame.answer(name, valueIn(json));
      send({ type: "answer", frame: id, call, failed: false, json: standIns.jsonOf(output ?? null) });
    } catch (thrown) {
      const error = publicError(thrown);
      frame.refusals.set(call, error);
      send({ type: "answer", frame: id, call, failed: true, json: JSON.stringify(error) });
    }
  }

  function hear(message: FromWorker) {
    if (message.type === "ready") return;
    if (message.type === "log") return void logs.push(standIns.restoreText(message.text).toWellFormed());
    if (message.type === "exceeded") return stop(exceededError(message.limit, limits, message.line));
    const frame = frames.get(message.frame);
    if (!frame) return;
    if (message.type === "call") return void answerCall(frame, message);
    frames.delete(message.frame);
    try {
      const value = valueIn(message.json);
      if (message.type === "returned") frame.resolve(value);
      else frame.reject(thrownError(value, frame.refusals, frame.name, limits));
    } catch (error) {
      frame.reject(
        error instanceof CountersignError ? error : new CountersignError("code_failed", "The result is not JSON."),
      );
    }
  }

  async function begin() {
    const taken = await pool.lease(lessee);
    if (stopped) return taken.release(true);
    lease = taken;
    const { worker } = taken;
    worker.on("message", hear).on("exit", died);
    // Counted from the first look, which a short run never meets.
    let before: NodeJS.CpuUsage | undefined;
    watchdog = setInterval(async () => {
      const now = await worker.cpuUsage().catch(() => undefined);
      before ??= now;
      const microseconds = now && before ? now.user + now.system - before.user - before.system : 0;
      if (lease && microseconds > limits.runCpuSeconds * 1e6) stop(exceededError("cpu", limits));
    }, WATCH_MS);
  }

  async function start(frame: number, { form, source }: Program, given: unknown) {
    const program = { form, source: await standIns.sourceOf(source) };
    send({
      type: "start",
      lessee: `${lessee.orgId} ${lessee.callerKey}`,
      frame,
      program,
      input: standIns.jsonOf(given),
    });
  }

  return {
    logs,
    stop,
    evaluate({ name, form, source }, input, answer) {
      if (stopped) return Promise.reject(stopped);
      const [id, frame] = [++lastFrame, { ...Promise.withResolvers(), name, answer, refusals: new Map() }];
      frames.set(id, frame);
      leasing ??= begin();
      leasing.then(() => start(id, { form, source }, input)).catch(frame.reject);
      return frame.promise;
    },
    close: () => release(frames.size === 0),
  };
}
