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
import { type PlacedReference, takeReferences } from "./references.ts";
import { readSaved, type SavedSandbox } from "./saved.ts";
import { openSeat } from "./seat.ts";
import { createStandIns } from "./stand-ins.ts";

/** The place from which one call is made. */
export interface Site {
  /** Unique within the sandbox, and the same when the run is resumed. */
  id: string;
  /** The site that started the program which makes this call. */
  parent?: Site;
  /** The places in the call's input that an earlier write's output fills. */
  references?: PlacedReference[];
}

/** Handles a call that sandboxed code makes, such as `api.finance.getInvoice`, and returns its output. */
export type Answer = (name: string, input: unknown, site: Site) => Promise<unknown>;

export interface Sandbox {
  /**
   * Runs a program and returns its result. `name` is the function's name, which error messages mention. If the saved
   * journal has a program that this site started, that program goes on instead.
   */
  evaluate(program: Program & { name?: string }, input: unknown, answer: Answer, site: Site): Promise<unknown>;
  /** Ends every running program with this error. Sandboxed code cannot catch it. */
  stop(error: CountersignError): void;
  /** Notes that this call will get no answer until the run is resumed. */
  park(site: Site): void;
  /** Whether the program that made this call, or one that led to it, has ended. */
  isAbandoned(site: Site): boolean;
  /** Logs why code is about to be given null, and repeats that in the error if the code then trips over a null. */
  explainNull(reason: string): void;
  /** Returns what was added since the last call, or undefined if the journal has outgrown its limit. */
  save(): SavedSandbox | undefined;
  /** Unpredictable, and the same when the run is resumed. */
  seed: string;
  logs: string[];
  /** Returns the account that one call's answer is charged to. Close it when the call has ended. */
  accountForCall(): BudgetAccount;
  /** How long the run has waited for its turn, for memory or for a thread. */
  queuedMs(): number;
  close(): void;
}

export interface SandboxOptions {
  /** All that `save` returned before the run was suspended, in order. */
  saved?: SavedSandbox[] | undefined;
  /** Called whenever no code computes, and every open call is parked or is a program that waits for such calls. */
  onIdle?(): void;
}

/** A program that is running in the worker, and the promise of its result. */
interface Frame extends PromiseWithResolvers<unknown> {
  name: string | undefined;
  source: string;
  answer: Answer;
  site: Site;
  /** The errors with which the program's calls failed, by call number. */
  refusals: Map<number, CountersignError>;
}

type CallEffect = Extract<Effect, { type: "call" }>;

/** Opens the sandbox of one run. It takes a seat on a thread only when the first program is evaluated. */
export function openSandbox(pool: Pool, orgId: string, callerKey: string, options: SandboxOptions = {}): Sandbox {
  const { limits } = pool.settings;
  const earlier = readSaved(options.saved ?? []);
  const frames = new Map<number, Frame>();
  /** The calls that the server is working on, and the programs that it is starting. */
  const busy = new Set<Site>();
  const endedSites = new WeakSet<Site>();
  const { logs } = earlier;
  const standIns = createStandIns(earlier.standIns);
  const key = `${orgId} ${callerKey}`;
  const budget = createRunBudget(pool.budget.open({ owner: key }));
  const seat = openSeat(pool, { orgId, key }, budget, earlier.journal, {
    onEffect,
    onStepped: reportIfIdle,
    onLog: (text) => logs.push(standIns.restoreText(text).toWellFormed()),
    onFailure: stop,
  });
  let stopError: CountersignError | undefined;
  let { lastFrameId } = earlier;
  let whyNull: string | undefined;
  let savedLogs = logs.length;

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

  const isAbandoned = ({ parent }: Site): boolean =>
    parent !== undefined && (endedSites.has(parent) || isAbandoned(parent));

  function reportIfIdle() {
    if (busy.size === 0 && seat.isIdle()) options.onIdle?.();
  }

  async function answerCall(frame: Frame, { frame: id, call, name, json, references }: CallEffect) {
    const site: Site = { id: `${id}.${call}`, parent: frame.site };
    busy.add(site);
    try {
      const given = references ? takeReferences(decode(json), references) : { input: decode(json), references: [] };
      site.references = given.references;
      const output = await frame.answer(name, given.input, site);
      const encoded = standIns.encodeValue(output ?? null);
      seat.give({ type: "answer", frame: id, call, failed: false, json: encoded, standIns: standIns.takeNew() });
    } catch (thrown) {
      const error = publicError(thrown);
      frame.refusals.set(call, error);
      seat.give({ type: "answer", frame: id, call, failed: true, json: JSON.stringify(error) });
    }
    busy.delete(site);
  }

  function onEffect(effect: Effect) {
    const frame = frames.get(effect.frame);
    if (!frame) return;
    if (effect.type === "call") return void answerCall(frame, effect);
    frames.delete(effect.frame);
    endedSites.add(frame.site);
    if (frame.site.parent) busy.add(frame.site);
    try {
      const value = decode(effect.json);
      if (effect.type === "returned") frame.resolve(value);
      else frame.reject(thrownError(value, { ...frame, whyNull }, pool.settings));
    } catch (error) {
      frame.reject(
        error instanceof CountersignError ? error : new CountersignError("code_failed", "The result is not JSON."),
      );
    }
  }

  async function startFrame(frame: number, { form, source }: Program, input: unknown, site: Site) {
    const program = { form, source: await standIns.encodeSource(source) };
    const json = standIns.encodeValue(input);
    seat.give({ type: "start", frame, site: site.id, program, json, standIns: standIns.takeNew(), hasLibrary: true });
    busy.delete(site);
  }

  /** Makes the calls that a program of the saved journal had asked for, and that had no answer yet. */
  async function resumeFrame(frame: number, site: Site) {
    const open = await seat.openEffects();
    busy.delete(site);
    for (const effect of open) if (effect.frame === frame) onEffect(effect);
    reportIfIdle();
  }

  return {
    logs,
    stop,
    close,
    seed: earlier.journal.seed,
    accountForCall: budget.forCall,
    queuedMs: () => seat.queuedMs() + budget.waitedMs(),
    evaluate({ name, form, source }, input, answer, site) {
      if (stopError) return Promise.reject(stopError);
      const resumed = earlier.frames.get(site.id);
      const id = resumed?.id ?? ++lastFrameId;
      const frame = {
        ...Promise.withResolvers(),
        name,
        source,
        answer,
        site,
        refusals: resumed?.refusals ?? new Map(),
      };
      frames.set(id, frame);
      busy.add(site);
      (resumed ? resumeFrame(id, site) : startFrame(id, { form, source }, input, site)).catch(frame.reject);
      return frame.promise;
    },
    park(site) {
      busy.delete(site);
      reportIfIdle();
    },
    isAbandoned,
    explainNull(reason) {
      whyNull = reason;
      logs.push(`Countersign: ${reason}`);
    },
    save() {
      const journal = seat.save();
      const newLogs = logs.slice(savedLogs);
      savedLogs = logs.length;
      return journal && { ...journal, standIns: standIns.save(), logs: newLogs };
    },
  };
}
