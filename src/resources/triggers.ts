// Checks an agent's triggers when its version is saved.

import { checkPlannedInput } from "../access/index.ts";
import { type Grant, grantKey, isFunction } from "../catalog/grants.ts";
import { heldBy } from "../catalog/holders.ts";
import { referenceOf } from "../catalog/snapshot.ts";
import type { Poll, Trigger, WrittenTrigger } from "../catalog/triggers.ts";
import { checkOutputPath } from "../impact/save-check.ts";
import { CountersignError, invalidField } from "../platform/errors.ts";
import { appendStep, splitPath } from "../platform/field-paths.ts";
import { asArray, type JsonObject } from "../platform/json.ts";
import { inWords, joinPath } from "../shapes/paths.ts";
import { readRecord } from "../shapes/store.ts";
import { checkMatch } from "../triggers/match.ts";
import { checkSchedule } from "../triggers/schedule.ts";
import { getGrant, type Lookup, type Warning } from "./grants.ts";

/** The agent whose version is being saved. */
interface SavedAgent {
  name: string;
  script: string | null;
  grants: Grant[];
}

/** Checks what needs no organization, so that the command line can run it offline. */
export async function checkTriggers(triggers: WrittenTrigger[]): Promise<void> {
  for (const [index, { name, schedule, timeZone, input, webhook, poll }] of triggers.entries()) {
    const path = `triggers.${index}`;
    if (triggers.findIndex((other) => other.name === name) < index)
      throw invalidField(path, `two triggers are named ${name}`);
    if ([schedule, webhook, poll].filter((given) => given !== undefined).length !== 1)
      throw invalidField(path, `${name} needs exactly one of schedule, webhook and poll`);
    if (webhook) checkMatch(webhook, `${path}.webhook.match`);
    if (schedule === undefined) {
      if (timeZone !== undefined || input !== undefined)
        throw invalidField(path, "only a schedule takes timeZone and input");
    } else if (timeZone === undefined)
      throw invalidField(`${path}.timeZone`, "is required, such as Europe/Berlin or UTC");
    else await checkSchedule({ schedule, timeZone }, `${path}.`);
  }
}

async function buildPoll(
  lookup: Lookup,
  grants: Grant[],
  poll: NonNullable<WrittenTrigger["poll"]>,
  path: string,
): Promise<Poll> {
  const call = await getGrant(lookup, poll.call, `${path}.call`);
  const refuse = (fault: string) => invalidField(`${path}.call`, `${poll.call} ${fault}`);
  if (isFunction(call)) throw refuse("is a function, and a poll calls a read of a connection");
  if ((lookup.snapshot.enabled.get(grantKey(call))?.class ?? "read") !== "read")
    throw refuse("is a write, and a poll only reads");
  if (!heldBy({ grants }).has(grantKey(call))) throw refuse("is not among the agent's own resources. Add it there");
  return { ...poll, call };
}

/** Builds the triggers of an agent that holds `grants` from its author's input. */
export async function buildTriggers(lookup: Lookup, grants: Grant[], written: WrittenTrigger[]): Promise<Trigger[]> {
  await checkTriggers(written);
  return Array.fromAsync(
    written,
    async ({ name, schedule, timeZone, input, webhook, poll }, index): Promise<Trigger> => {
      if (schedule && timeZone) return { kind: "schedule", name, schedule, timeZone, ...(input && { input }) };
      if (!poll) return { kind: "webhook", name, ...webhook };
      return { kind: "poll", name, poll: await buildPoll(lookup, grants, poll, `triggers.${index}.poll`) };
    },
  );
}

/** Checks a poll's paths against the recorded shape. Returns the warnings, or throws if a look could not work. */
async function checkPollFields({ db, snapshot }: Lookup, { call, items, key }: Poll, path: string): Promise<Warning[]> {
  const operation = snapshot.enabled.get(grantKey(call));
  const record = operation && (await readRecord(db, operation));
  const list = splitPath(items).map((step) => (/^\d+$/.test(step) ? "[]" : step));
  const places = [
    {
      field: "items",
      steps: list,
      wanted: ["array"],
      what: "a list",
      advice: "Leave items empty if the answer itself is the list.",
    },
    {
      field: "key",
      steps: [...list, "[]", ...splitPath(key)],
      wanted: ["string", "number"],
      what: "a string or a number",
      advice: "A key is a path inside one item, so give only the part after [].",
    },
  ];
  for (const { field, steps, wanted, what, advice } of places) {
    const note = await checkOutputPath(db, snapshot, grantKey(call), steps.reduce(appendStep, ""));
    const message = `${note?.message} ${advice}`;
    if (note?.code === "unknown_field")
      throw new CountersignError(note.code, message, {
        issues: [{ path: `${path}.${field}`, message }],
        fields: note.fields,
      });
    if (note) return [note.code === "thin_record" ? { ...note, message } : note];
    const types = (record?.get(joinPath(steps))?.types ?? []).filter((type) => type !== "null");
    if (types.length > 0 && !types.some((type) => wanted.includes(type)))
      throw invalidField(
        `${path}.${field}`,
        `must name ${what}, and ${inWords(joinPath(steps))} has the type ${types.join(" or ")}`,
      );
  }
  return [];
}

/** Throws if the gate would refuse the poll's input at every look. */
function checkPollInput({ snapshot }: Lookup, agent: SavedAgent, { call, input }: Poll, path: string): void {
  const [operation, grant] = [snapshot.enabled.get(grantKey(call)), heldBy(agent).get(grantKey(call))];
  if (!operation || !grant) return;
  const connection = snapshot.connectionsById.get(call.connectionId);
  const subject = { reference: referenceOf(snapshot, call), operationName: call.operation, connection, operation };
  try {
    checkPlannedInput(snapshot, { holder: agent.name, grant }, subject, input);
  } catch (error) {
    throw error instanceof CountersignError ? invalidField(`${path}.input`, error.message) : error;
  }
}

/** Warns of a schedule whose input lacks a field that the agent's script needs, since each of its runs would fail. */
function checkScheduleInput(
  { snapshot }: Lookup,
  script: string | null,
  name: string,
  input: JsonObject = {},
): Warning[] {
  const required = asArray(snapshot.scripts.get(script ?? "")?.body.inputSchema.required).map(String);
  const missing = required.filter((field) => !Object.hasOwn(input, field));
  return missing.length > 0
    ? [
        {
          code: "missing_input",
          message: `The input of ${name} lacks ${missing.join(" and ")}, which the script ${script} needs.`,
        },
      ]
    : [];
}

/** Checks the triggers against what the agent reads and needs. Returns the warnings, or throws. */
export async function checkTriggersAtSave(lookup: Lookup, agent: SavedAgent, triggers: Trigger[]): Promise<Warning[]> {
  const warnings = await Array.fromAsync(triggers, (trigger, index) => {
    if (trigger.kind === "schedule") return checkScheduleInput(lookup, agent.script, trigger.name, trigger.input);
    if (trigger.kind === "webhook") return [];
    checkPollInput(lookup, agent, trigger.poll, `triggers.${index}.poll`);
    return checkPollFields(lookup, trigger.poll, `triggers.${index}.poll`);
  });
  return warnings.flat();
}
