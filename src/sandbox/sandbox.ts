// The server's side of one run's sandbox. Sandboxed code can reach the outside only by asking for a call, which the
// server answers. QuickJS cannot interrupt a slow built-in, so a run that exceeds a limit has its worker terminated.
import { CountersignError } from "../platform/errors.ts";
import { parseJson } from "../platform/json.ts";
import type { Limits } from "../platform/limits.ts";
import { publicError } from "../platform/logger.ts";
import { exceededError, thrownError } from "./failures.ts";
import type { Lease, Pool, RunOwner } from "./pool.ts";
import type { FromWorker, Program, ToWorker } from "./protocol.ts";
import { createStandIns } from "./stand-ins.ts";

/** Handles a call that sandboxed code makes, such as `api.finance.getInvoice`, and returns its output. */
export type Answer = (name: string, input: unknown) => Promise<unknown>;

export interface Sandbox {
  /** Runs a program and returns its result. `name` is the function's name, which error messages mention. */
  evaluate(program: Program & { name?: string }, input: unknown, answer: Answer): Promise<unknown>;
  /** Ends every running program with this error. Sandboxed code cannot catch it. */
  stop(error: CountersignError): void;
  logs: string[];
  close(): void;
}

/** A program that is running in the worker, and the promise of its result. */
interface Frame extends PromiseWithResolvers<unknown> {
  name: string | undefined;
  answer: Answer;
  /** The errors with which the program's calls failed, by call number. */
  refusals: Map<number, CountersignError>;
}

const CPU_CHECK_MS = 100;

/** Opens the sandbox of one run. It leases a worker only when the first program is evaluated. */
export function openSandbox(pool: Pool, limits: Limits, owner: RunOwner): Sandbox {
  const frames = new Map<number, Frame>();
  const logs: string[] = [];
  const standIns = createStandIns();
  let leasing: Promise<void> | undefined;
  let lease: Lease | undefined;
  let stopError: CountersignError | undefined;
  let watchdog: NodeJS.Timeout | undefined;
  let lastFrameId = 0;

  const send = (message: ToWorker) => lease?.worker.postMessage(message);
  const decode = (json: string) => standIns.restore(parseJson(json, limits.jsonDepth));

  function release({ reusable }: { reusable: boolean }) {
    clearInterval(watchdog);
    lease?.worker.off("message", onMessage).off("exit", onExit);
    lease?.release({ reusable });
    lease = undefined;
  }

  function stop(error: CountersignError) {
    stopError ??= error;
    release({ reusable: false });
    for (const { reject } of frames.values()) reject(stopError);
    frames.clear();
  }

  const onExit = () => stop(exceededError("memory", limits));

  async function answerCall(frame: Frame, { frame: id, call, name, json }: Extract<FromWorker, { type: "call" }>) {
    try {
      const output = await frame.answer(name, decode(json));
      send({ type: "answer", frame: id, call, failed: false, json: standIns.encodeValue(output ?? null) });
    } catch (thrown) {
      const error = publicError(thrown);
      frame.refusals.set(call, error);
      send({ type: "answer", frame: id, call, failed: true, json: JSON.stringify(error) });
    }
  }

  function onMessage(message: FromWorker) {
    if (message.type === "ready") return;
    if (message.type === "log") return void logs.push(standIns.restoreText(message.text).toWellFormed());
    if (message.type === "exceeded") return stop(exceededError(message.limit, limits, message.line));
    const frame = frames.get(message.frame);
    if (!frame) return;
    if (message.type === "call") return void answerCall(frame, message);
    frames.delete(message.frame);
    try {
      const value = decode(message.json);
      if (message.type === "returned") frame.resolve(value);
      else frame.reject(thrownError(value, frame.refusals, frame.name, pool.settings));
    } catch (error) {
      frame.reject(
        error instanceof CountersignError ? error : new CountersignError("code_failed", "The result is not JSON."),
      );
    }
  }

  async function acquireWorker() {
    const acquired = await pool.lease(owner);
    if (stopError) return acquired.release({ reusable: true });
    lease = acquired;
    const { worker } = acquired;
    worker.on("message", onMessage).on("exit", onExit);
    // CPU time is counted from the first check, so a run that ends sooner never pays for a measurement.
    let baseline: NodeJS.CpuUsage | undefined;
    watchdog = setInterval(async () => {
      const now = await worker.cpuUsage().catch(() => undefined);
      baseline ??= now;
      const microseconds = now && baseline ? now.user + now.system - baseline.user - baseline.system : 0;
      if (lease && microseconds > limits.runCpuSeconds * 1e6) stop(exceededError("cpu", limits));
    }, CPU_CHECK_MS);
  }

  async function startFrame(frame: number, { form, source }: Program, input: unknown) {
    const program = { form, source: await standIns.encodeSource(source) };
    const ownerKey = `${owner.orgId} ${owner.callerKey}`;
    send({ type: "start", ownerKey, frame, program, input: standIns.encodeValue(input) });
  }

  return {
    logs,
    stop,
    evaluate({ name, form, source }, input, answer) {
      if (stopError) return Promise.reject(stopError);
      const [id, frame] = [++lastFrameId, { ...Promise.withResolvers(), name, answer, refusals: new Map() }];
      frames.set(id, frame);
      leasing ??= acquireWorker();
      leasing.then(() => startFrame(id, { form, source }, input)).catch(frame.reject);
      return frame.promise;
    },
    close: () => release({ reusable: frames.size === 0 }),
  };
}
