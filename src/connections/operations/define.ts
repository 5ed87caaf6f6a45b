import { getConnection } from "../../catalog/connections.ts";
import { changedSinceSeen } from "../../catalog/fingerprint.ts";
import { isReworded } from "../../catalog/listing.ts";
import {
  findOperation,
  higherOf,
  insertCandidates,
  isLower,
  type Operation,
  redefine,
  type Sourced,
  updateOperation,
} from "../../catalog/operations.ts";
import { withProviderMarks } from "../../catalog/providers.ts";
import { resolveFor } from "../../catalog/resolve.ts";
import { type Principal, requirePerson } from "../../identity/principal.ts";
import { CountersignError } from "../../platform/errors.ts";
import { digestOf, type JsonObject } from "../../platform/json.ts";
import { requireUnchanged } from "../../platform/seen.ts";
import type { Db } from "../../platform/store/store.ts";
import { changeConfig, type WriteServices } from "../../writes/index.ts";
import { authorCandidate } from "../author.ts";
import { changeOperation } from "./change.ts";
import type { Marking } from "./classify.ts";
import { type OperationName, viewOperation } from "./view.ts";

/** Whether only a person may redefine this operation, because it has been enabled, revoked or blocked. */
export const isRedefinedByPerson = ({ state }: Pick<Operation, "state">) => state !== "candidate";

type Authoring = Pick<Marking, "connection" | "operation" | "class" | "seen"> & JsonObject;

/** Authors a new operation, or redefines an existing one, from the input's remaining fields. */
export async function defineOperation(services: WriteServices, principal: Principal, orgId: string, input: Authoring) {
  const { connection: connectionName, operation: operationName, class: _class, seen, ...fields } = input;
  const connection = await getConnection(services.store.db, orgId, connectionName);
  async function findRedefinable(db: Db) {
    const existing = await findOperation(db, connection.id, operationName);
    if (existing && isRedefinedByPerson(existing))
      requirePerson(principal, `Redefining an operation that is ${existing.state}`);
    return existing;
  }
  await findRedefinable(services.store.db);
  const caller = resolveFor(principal, connection);
  const { name, ...candidate } = await authorCandidate(services, caller, operationName, fields);

  await changeConfig(services, caller.actor, orgId, async (tx, log) => {
    const existing = await findRedefinable(tx);
    const shown = existing && withProviderMarks(connection, existing);
    const { version, summary, class: shownClass, money } = shown ?? {};
    requireUnchanged(operationName, seen, { version, summary, class: shownClass, money });
    const lowest =
      existing?.marked && principal.kind !== "person" ? higherOf(candidate.class, existing.class) : candidate.class;
    const definition = candidate.definition && { ...candidate.definition, written: fields };
    const defined: Sourced = { ...candidate, definition, class: input.class ?? lowest, source: "authored" };
    if (isLower(defined.class, lowest)) requirePerson(principal, "Lowering a class");

    const marked = defined.class !== candidate.class;
    await (existing
      ? redefine(tx, connection, existing, { ...defined, marked })
      : insertCandidates(tx, connection.id, [[name, { ...defined, marked }]]));
    await log("operation.define", `${connection.name}.${name}`, { route: defined.route, class: defined.class });
  });
  return viewOperation(services, orgId, input);
}

type Revision = OperationName & { digest: string };

/** Replaces an operation's definition with the revision that Discover found, if that is the revision with this digest. */
export const adoptRevision = (services: WriteServices, principal: Principal, orgId: string, seen: Revision) =>
  changeOperation(services, principal, orgId, seen, async (tx, operation, log, connection) => {
    const { revised } = operation;
    if (!revised || digestOf(revised) !== seen.digest) throw changedSinceSeen(operation.name);
    if (revised.unsupported)
      throw new CountersignError("invalid_state", `The new definition is unsupported. ${revised.unsupported}`);
    const { summary, description, review } = revised;
    if (isReworded(operation, revised))
      await updateOperation(tx, operation.id, { summary, description, review, revised: null });
    else await redefine(tx, connection, operation, { ...revised, marked: false });
    await log("operation.define", { route: revised.route, class: revised.class });
  });
