// The entry point of a worker thread, which serves many runs, one step at a time. Callers take turns, so one caller's
// many runs delay another's by one step at most.

import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { FromWorker, ToWorker, WorkerSettings } from "./protocol.ts";
import { createImage } from "./thread/image.ts";
import { createMachines } from "./thread/machines.ts";
import { admitRun, type Resident } from "./thread/resident.ts";

const MAX_REPORT_DELAY_MS = 0.5;

const { limits, globals }: WorkerSettings = workerData;
const settings = { limits, globals, machines: createMachines(await createImage(globals)) };
const residents = new Map<number, Resident>();
/** The runs that have input, by caller. The caller whose turn is next comes first. */
const ready = new Map<string, Set<Resident>>();
/** Messages that arrived while a step waited for a machine or a library. They must not close a run in mid-step. */
const deferred: ToWorker[][] = [];
const outbox: FromWorker[] = [];
let [isWorking, flushedAt] = [false, 0];

function flush() {
  if (outbox.length > 0) parentPort?.postMessage(outbox.splice(0));
  flushedAt = performance.now();
}

/** Waking the server costs a third of a short step, so a thread with more steps to do sends several reports together. */
function send(message: FromWorker) {
  outbox.push(message);
  if (message.type !== "stepped" || performance.now() - flushedAt > MAX_REPORT_DELAY_MS) flush();
}

function markReady(resident: Resident) {
  ready.set(resident.ownerKey, (ready.get(resident.ownerKey) ?? new Set<Resident>()).add(resident));
}

function receive(messages: ToWorker[]) {
  for (const message of messages) {
    if (message.type === "open") residents.set(message.seat, admitRun(message, settings, send));
    const resident = residents.get(message.seat);
    if (resident && message.type === "input") {
      resident.inputs.push(message.input);
      markReady(resident);
    } else if (resident && message.type === "close") {
      residents.delete(message.seat);
      resident.inputs.length = 0;
      resident.release();
    }
  }
}

/** Reads the messages that arrived during a step, before the next step is chosen. */
function receiveWaiting() {
  const takeNext = () => deferred.shift() ?? (parentPort && receiveMessageOnPort(parentPort)?.message);
  for (let messages = takeNext(); messages; messages = takeNext()) receive(messages);
}

async function work() {
  [isWorking, flushedAt] = [true, performance.now()];
  // The loop also visits the entries that are added while it runs.
  for (const [ownerKey, runs] of ready) {
    const [resident] = runs;
    const input = resident?.inputs.shift();
    if (resident && input) await resident.step(input);
    receiveWaiting();
    if (resident) runs.delete(resident);
    if (resident?.inputs.length) runs.add(resident);
    ready.delete(ownerKey);
    if (runs.size > 0) ready.set(ownerKey, runs);
  }
  flush();
  settings.machines.resetUsed();
  isWorking = false;
}

parentPort?.on("message", (messages: ToWorker[]) => {
  if (isWorking) return void deferred.push(messages);
  receive(messages);
  void work();
});
