// Setting and removing an organization's policy. `policy.ts` applies the policy to writes.

import { type PolicyRules, setPolicy } from "../catalog/policy.ts";
import { findResource } from "../catalog/resources.ts";
import type { Actor } from "../identity/principal.ts";
import { invalidField } from "../platform/errors.ts";
import { digestOf, type JsonObject } from "../platform/json.ts";
import { requireUnchanged } from "../platform/seen.ts";
import { changeConfig } from "./change.ts";
import type { WriteServices } from "./services.ts";

/** The policy that the console offers as a starting point. */
export const POLICY_PRESET: PolicyRules = {
  name: "Routine writes",
  classes: ["low", "medium"],
  delaySeconds: 0,
  holders: null,
  dailyCount: null,
};

/** Saves the terms as a new version of the policy, unless the current policy has the same terms. */
export const changePolicy = (
  services: WriteServices,
  by: Actor,
  orgId: string,
  terms: PolicyRules,
  seen?: JsonObject,
) =>
  changeConfig(services, by, orgId, async (tx, log, current) => {
    for (const holder of terms.holders ?? [])
      if (!(await findResource(tx, orgId, "agent", holder)))
        throw invalidField("holders", `${holder} is not an agent here`);
    const { policy } = await current();
    // A new version would return the writes that the old version approved to `pending`.
    if (policy && digestOf(policy) === digestOf({ ...policy, ...terms })) return policy;
    requireUnchanged("the policy", seen, { version: policy?.version });
    const version = await setPolicy(tx, orgId, terms, by.name);
    await log("policy.set", terms.name, { ...terms, version });
    return { ...terms, version, setBy: by.name, setAt: Date.now() };
  });

export const removePolicy = (services: WriteServices, by: Actor, orgId: string) =>
  changeConfig(services, by, orgId, async (tx, log, current) => {
    const { policy } = await current();
    if (policy) await log("policy.remove", policy.name, { version: await setPolicy(tx, orgId, null, by.name) });
  });
