// Compares an unusual response with the operation's recorded shape, and opens or clears contract breaks. Doing so
// raises the organization's revision in the same transaction, so the next call on any node sees the resulting verdicts.

import { findOperation, updateOperation } from "../../catalog/operations.ts";
import { lockOrganization, whileLocked } from "../../identity/organizations.ts";
import { SYSTEM } from "../../identity/principal.ts";
import { changeLogger } from "../../log/changes.ts";
import type { Db } from "../../platform/store/store.ts";
import { applyResponse, type Finding } from "../breaks.ts";
import { findLostFields, withoutFields } from "../lost.ts";
import { indexDeclared, recordOf, type ShapeRecord } from "../record.ts";
import { readLastRecord, saveRecord } from "../store.ts";
import type { Observation, WatchServices } from "./observation.ts";

export const RETEST_JOB = "retest";
const MAX_LOGGED = 20;

declare module "../../platform/store/store.ts" {
  interface Tables {
    retests: { operationId: string; orgId: string };
  }
}

async function logBreaks(tx: Db, { orgId, operation }: Observation, action: string, breaks: Finding[]): Promise<void> {
  if (breaks.length === 0) return;
  const { name } = await tx
    .selectFrom("connections")
    .select("name")
    .where("id", "=", operation.connectionId)
    .executeTakeFirstOrThrow();
  const detail = { fields: breaks.slice(0, MAX_LOGGED).map(({ path, kind, observed }) => ({ path, kind, observed })) };
  await changeLogger(tx, orgId, SYSTEM)(action, `${name}.${operation.name}`, detail);
}

/** Adds a response to the operation's shape record, and returns the established fields that the response breaks. */
export function judge(
  { store, secrets, limits, jobs }: WatchServices,
  observed: Observation,
  output: unknown,
): Promise<Finding[]> {
  const { orgId, caller, rules, input } = observed;
  const isLive = caller.environment !== "test";
  return whileLocked(store, orgId, { raiseRevision: false }, async (tx) => {
    const operation = await findOperation(tx, observed.operation.connectionId, observed.operation.name);
    if (operation?.id !== observed.operation.id || operation.route !== observed.operation.route) return [];
    const { record: last, isSameRoute } = await readLastRecord(tx, operation);
    const record: ShapeRecord = isSameRoute ? last : new Map();
    // A proof in the Test environment gives an operation its first shape, and never changes one.
    if (!isLive && record.size > 0) return [];
    const declared = indexDeclared(operation.definition?.outputFields);
    const seen = recordOf(output, isLive && rules.establishesFields ? 1 : 0, limits.shapePaths, record, declared);
    const open = (finding: Finding) => ({
      ...finding,
      since: Date.now(),
      sealedInput: secrets.seal(input, operation.id),
    });
    // Fields that vanish when a person redefines an operation count as an accepted, permanent change.
    const isRedefined = operation.class === "read" && (!isSameRoute || !operation.provedAt);
    const lost = isRedefined ? findLostFields(last, declared, seen, isSameRoute) : [];
    const breaks = [
      ...operation.breaks.filter((old) => !lost.some(({ path }) => path === old.path)),
      ...lost.map(open),
    ];
    const after = applyResponse(
      { record: withoutFields(record, lost), breaks },
      { declared, seen, maxPaths: limits.shapePaths },
      open,
    );
    await saveRecord(tx, operation, after.record, Date.now());
    if (after.opened.length + after.cleared.length + lost.length === 0) return after.found;

    await lockOrganization(tx, orgId, { raiseRevision: true });
    const lapses = after.opened.length > 0 && operation.class === "read";
    await updateOperation(tx, operation.id, { breaks: after.breaks, ...(lapses && { testedAt: null, triedAt: null }) });
    await logBreaks(tx, observed, "contract.break", [...lost, ...after.opened]);
    await logBreaks(tx, observed, "contract.clear", after.cleared);
    // A break found by an automatic retest schedules no further retest. Otherwise two tests, one whose response has the
    // field and one whose response lacks it, would trigger each other for ever.
    if (lapses && !(rules.marksTested && caller.actor.kind === "system")) {
      await tx
        .insertInto("retests")
        .values({ operationId: operation.id, orgId })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      await jobs.book(tx, RETEST_JOB, Date.now());
    }
    return rules.isRealWork ? [...lost, ...after.found] : after.found;
  });
}
