// Decides who may start a hosted agent. A hosted run holds whatever its agent holds, so only someone who could act as
// that agent anyway may start it: the agent's own token, or a signed-in Admin, who could issue such a token. The
// `members` agent runs as the member who starts it.

import { holderOf, notEnabledError, notOfferedError, whyAccessEnded } from "../../access/index.ts";
import { MEMBERS } from "../../catalog/resources.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Version } from "../../catalog/versions.ts";
import { type Actor, personRequired } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { unusable } from "../../impact/verdicts.ts";
import { CountersignError, type Refusal } from "../../platform/errors.ts";
import type { Runner } from "../execution.ts";
import { refuseRun } from "../result.ts";
import type { ResumeState } from "../waiting/state.ts";

/**
 * Returns the refusal if `starter` may not run the agent `name`. It is checked at the start and before each model step.
 */
export function whyCannotStart(snapshot: Snapshot, starter: Actor, name: string): CountersignError | undefined {
  const ended = whyAccessEnded(snapshot, starter);
  if (ended) return ended;
  const role = snapshot.roles.get(starter.userId ?? "");
  if (starter.kind === "agent")
    return starter.name === name
      ? undefined
      : notOfferedError(`An agent's token starts only that agent, ${starter.name}.`);
  if (name !== MEMBERS && starter.kind !== "person") return personRequired(`Starting ${name} without its own token`);
  return may(role, name === MEMBERS ? "call" : "configure")
    ? undefined
    : notOfferedError(`${starter.name} may not start ${name}. Ask an Admin to start it or to issue its token.`);
}

/**
 * The actor that a hosted run calls as. It keeps the starter's token, so revoking that token stops the run's calls and
 * cancels its writes.
 */
export function hostedActor(starter: Actor, name: string): Actor {
  if (holderOf(starter) !== name) return { ...starter, kind: "agent", name, via: "hosted" };
  return { ...starter, kind: starter.kind === "agent" ? "agent" : "member_token", via: "hosted" };
}

/** Returns the refusal if a hosted run that waited may not go on: its agent or its script was taken away, or its starter's right. */
export function whyAgentCannotGoOn(snapshot: Snapshot, name: string, { starter, script }: ResumeState): Refusal {
  const agent = snapshot.agents.get(name);
  if (!agent) return notEnabledError(name, "It has no live version any more.");
  if (script && (agent.body.script !== script.name || !snapshot.scripts.has(script.name)))
    return notOfferedError(`The script ${script.name} is no longer offered to ${name}, so its run was ended.`);
  return starter && whyCannotStart(snapshot, starter, name);
}

/** An agent needs the organization's model unless its script has only stages that make a call. */
export const needsModel = (script: Version<"script"> | undefined): boolean =>
  !script || script.body.stages.some(({ call }) => !call);

/** Returns the agent's live version, or the reason why it cannot run, whoever starts it. */
export function agentOrRefusal(snapshot: Snapshot, name: string) {
  const agent = snapshot.agents.get(name);
  if (!agent) return notEnabledError(name, "Check its name; an Admin can make a version of it live.");
  const { script } = agent.body;
  if (script !== null && !snapshot.scripts.has(script))
    return notEnabledError(`scripts.${script}`, `${name} runs it. An Admin can make a version of it live.`);
  return unusable(snapshot, agent) ?? agent;
}

/** Returns the agent's live version, or logs and throws a refusal. A refused agent gets no run. */
export async function admitAgent(runner: Runner, name: string): Promise<Version<"agent">> {
  const { snapshot, caller } = runner;
  const agent = whyCannotStart(snapshot, caller.actor, name) ?? agentOrRefusal(snapshot, name);
  return agent instanceof CountersignError ? refuseRun(runner, { kind: "agent", name }, agent) : agent;
}
