import { z } from "zod";
import { type Grant, isFunction } from "../catalog/grants.ts";
import { reachableGrants } from "../catalog/holders.ts";
import { allLive, type Snapshot } from "../catalog/snapshot.ts";
import type { Body } from "../catalog/versions.ts";

export const dependentSchema = z.object({
  kind: z.enum(["agent", "function", "script"]),
  name: z.string(),
  via: z.string().optional().describe("The script or function in between"),
});

/** Lists every live resource that uses a matching grant, directly or through any number of functions and scripts. */
export function findDependents(
  snapshot: Snapshot,
  isWanted: (grant: Grant) => boolean,
): z.infer<typeof dependentSchema>[] {
  const reaches = (body: Body | undefined) =>
    body !== undefined && reachableGrants(snapshot, body).values().some(isWanted);
  return allLive(snapshot)
    .filter(({ body }) => reaches(body))
    .map(({ name, body }) => {
      const script =
        body.kind === "agent" && reaches(snapshot.scripts.get(body.script ?? "")?.body) ? body.script : undefined;
      const through = body.grants.some(isWanted)
        ? undefined
        : body.grants.find((grant) => isFunction(grant) && reaches(snapshot.functions.get(grant.operation)?.body));
      return { kind: body.kind, name, via: script ?? through?.operation };
    });
}
