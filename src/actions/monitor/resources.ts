import { z } from "zod";
import { openBreaks } from "../../catalog/breaks.ts";
import { getConnection } from "../../catalog/connections.ts";
import { allLive, referenceOf } from "../../catalog/snapshot.ts";
import { actorOf } from "../../identity/principal.ts";
import { statusOf, verdictSchema } from "../../impact/verdicts.ts";
import { slug } from "../../platform/input.ts";
import { pageOf } from "../../platform/store/page.ts";
import { createTurns } from "../../platform/turns.ts";
import { probe, watchedReads } from "../../runs/upkeep.ts";
import { orgAction } from "../action.ts";
import { breakViewSchema, breakViews } from "../operations/view.ts";
import { verdictWithTerms } from "../resources/term-checks.ts";
import { inOrg, listOf, paging } from "../schemas.ts";

const PROBES_AT_ONCE = 4;

export const resources = orgAction({
  method: "GET",
  path: "/monitor/resources",
  summary: "List live agents, functions and scripts with their verdicts, the worst first",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend({ ...paging, status: verdictSchema.shape.status.optional() }))
  .output(listOf(verdictSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const snapshot = await services.snapshots.current(org.id);
    const all = allLive(snapshot).filter((version) => !input.status || statusOf(snapshot, version) === input.status);
    // "broken", "unusable" and "usable" are in the order of the alphabet too.
    const page = pageOf(all, input, (version) => `${statusOf(snapshot, version)} ${version.body.kind} ${version.name}`);
    return { ...page, items: page.items.map((version) => verdictWithTerms(snapshot, version)) };
  });

export const breaks = orgAction({
  method: "GET",
  path: "/monitor/breaks",
  summary: "List the open contract breaks",
  ability: "inspect",
  tokens: ["admin"],
})
  .input(inOrg.extend(paging))
  .output(listOf(breakViewSchema.extend({ operation: z.string() })))
  .handler(async ({ context: { services, org }, input }) => {
    const snapshot = await services.snapshots.current(org.id);
    const all = [...snapshot.enabled.values()].flatMap((operation) => {
      const reference = referenceOf(snapshot, { connectionId: operation.connectionId, operation: operation.name });
      return breakViews(reference, openBreaks(operation)).map((view) => ({ ...view, operation: reference }));
    });
    return pageOf(all, input, ({ operation, path }) => `${operation} ${path}`.slice(0, 300));
  });

export const check = orgAction({
  method: "POST",
  path: "/monitor/check",
  summary: "Probe, now, the reads that live resources depend on",
  ability: "configure",
  tokens: ["admin"],
})
  .input(inOrg.extend({ connection: slug.optional() }))
  .output(z.object({ checked: z.array(z.object({ operation: z.string(), error: z.string().optional() })) }))
  .handler(async ({ context: { services, org, principal }, input }) => {
    const only = input.connection && (await getConnection(services.store.db, org.id, input.connection)).id;
    const snapshot = await services.snapshots.current(org.id);
    const turns = createTurns(PROBES_AT_ONCE);
    const reads = watchedReads(snapshot).filter(({ connectionId }) => !only || connectionId === only);
    return {
      checked: await Promise.all(
        reads.map((read) => turns.during(() => probe(services, actorOf(principal), snapshot, read))),
      ),
    };
  });
