// A hosted run holds what its agent holds, so only those who could act as that agent anyway may start one: the agent's
// own token, and a signed-in Admin, who could issue such a token. `members` runs as the member who starts it.

import { holderOf } from "../../access/caller.ts";
import { notEnabledError } from "../../access/enabled.ts";
import { notOfferedError, whyAccessEnded } from "../../access/offered.ts";
import { MEMBERS } from "../../catalog/resources.ts";
import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Version } from "../../catalog/versions.ts";
import { type Actor, personRequired } from "../../identity/principal.ts";
import { may } from "../../identity/roles.ts";
import { unusable } from "../../impact/verdicts.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { Runner } from "../execution.ts";
import { runEntry } from "../result.ts";

export function starterRefusal(snapshot: Snapshot, starter: Actor, name: string): CountersignError | undefined {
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
    : notOfferedError(`${starter.name} may not start ${name}. Ask an Admin to, or for one of the agent's tokens.`);
}

/** It keeps the starter's token, so that revoking that stops the run's calls and cancels its writes. */
export function hostedActor(starter: Actor, name: string): Actor {
  if (holderOf(starter) !== name) return { ...starter, kind: "agent", name, via: "hosted" };
  return { ...starter, kind: starter.kind === "agent" ? "agent" : "member_token", via: "hosted" };
}

function agentOrRefusal({ snapshot, caller }: Runner, name: string) {
  const agent = snapshot.agents.get(name);
  const refusal = starterRefusal(snapshot, caller.actor, name);
  if (refusal || !agent)
    return refusal ?? notEnabledError(name, "Check its name; an Admin can make a version of it live.");
  const { script } = agent.body;
  if (script !== null && !snapshot.scripts.has(script))
    return notEnabledError(`scripts.${script}`, `${name} runs it. An Admin can make a version of it live.`);
  return unusable(snapshot, agent) ?? agent;
}

/** An agent that is refused does not start, so there is no run. */
export async function admitAgent(runner: Runner, name: string): Promise<Version<"agent">> {
  const agent = agentOrRefusal(runner, name);
  if (!(agent instanceof CountersignError)) return agent;
  const detail = { code: agent.code, message: agent.message };
  await runner.services.log({
    ...runEntry(runner, { id: "", kind: "agent", name }, "run", "refused", detail),
    runId: null,
  });
  throw agent;
}
