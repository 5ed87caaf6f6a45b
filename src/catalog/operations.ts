import type { Generated } from "kysely";
import { z } from "zod";
import { type AnswerKind, type Candidate, classSchema, type OperationClass } from "../kinds/definition.ts";
import { definitionJson } from "../kinds/definition-text.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import { newId } from "../platform/ids.ts";
import { type PageRequest, toPage } from "../platform/store/page.ts";
import { anyContains } from "../platform/store/search.ts";
import type { Db, Json } from "../platform/store/store.ts";
import { type Break, breaksAfterRedefining } from "./breaks.ts";
import type { Connection } from "./connections.ts";

export const stateSchema = z.enum(["candidate", "enabled", "revoked", "blocked", "suspended"]);

/** Where a definition came from: the system's own description, a description from elsewhere, or an Admin. */
export const sourceSchema = z.enum(["served", "uploaded", "authored"]);

/** Whether a request's body must meet the operation's schema. Only a person can relax the check. */
export const bodyCheckSchema = z.enum(["strict", "relaxed"]);

/** A definition with its source, as Discover or an author supplies it. */
export type Sourced = Omit<Candidate, "name"> & { source: z.infer<typeof sourceSchema> };

/** The record of the call that enabled an operation: the response's shape, and how it differed from the description. */
export const proofSchema = z.object({
  at: z.iso.datetime(),
  by: z.string(),
  shape: z.array(z.object({ path: z.string(), types: z.array(z.string()) })),
  differences: z.array(
    z.object({
      path: z.string(),
      kind: z.enum(["missing", "undeclared", "retyped"]),
      declared: z.array(z.string()),
      observed: z.array(z.string()),
    }),
  ),
});
type Proof = z.infer<typeof proofSchema> & { textKind?: AnswerKind | undefined };

export interface Operation extends Sourced {
  id: string;
  connectionId: string;
  name: string;
  state: z.infer<typeof stateSchema>;
  money: boolean;
  /** Whether a person has confirmed that the operation moves no money. */
  notMoney: boolean;
  /** Whether its writes always wait for a person, whatever the policy. */
  alwaysAsk: boolean;
  /** An Admin's template for the sentence on the approval page. */
  sentence: string | null;
  bodyCheck: z.infer<typeof bodyCheckSchema>;
  /** Whether someone has set its class or money mark. */
  marked: boolean;
  /** Goes up when the operation is redefined, revoked, blocked or suspended, which invalidates earlier approvals. */
  version: number;
  /** False once Discover no longer finds the operation. */
  listed: boolean;
  /** The system's current definition, if it differs from the one that was proved. Only a person can adopt it. */
  revised: Sourced | null;
  /** When this definition first answered a real call. */
  provedAt: number | null;
  /** When a real call last marked the operation as tested. Null if none has, or if the status has lapsed. */
  testedAt: number | null;
  /** When a test last prepared this write, or got an answer from this read during an open break. A lapse clears it. */
  triedAt: number | null;
  proof: Proof | null;
  /** The encrypted input of the proof. See proof-input.ts. */
  sealedProofInput: string | null;
  breaks: Break[];
  /** Why the Live calls of this read keep failing. A successful call clears it. */
  failure: string | null;
}

type JsonField = "definition" | "revised" | "proof" | "review" | "breaks";
type DefaultedField = "notMoney" | "alwaysAsk" | "bodyCheck";

declare module "../platform/store/store.ts" {
  interface Tables {
    operations: Omit<Operation, JsonField | DefaultedField> & {
      [Field in DefaultedField]: Generated<Operation[Field]>;
    } & { changedIn: Generated<number> } & {
      [Field in JsonField]: Json<Exclude<Operation[Field], undefined>>;
    };
  }
}

export const isLower = (a: OperationClass, b: OperationClass): boolean =>
  classSchema.options.indexOf(a) < classSchema.options.indexOf(b);

export const higherOf = (a: OperationClass, b: OperationClass): OperationClass => (isLower(a, b) ? b : a);

const ofConnection = (db: Db, connectionId: string) =>
  db.selectFrom("operations").where("connectionId", "=", connectionId);

export const findOperation = (db: Db, connectionId: string, name: string): Promise<Operation | undefined> =>
  ofConnection(db, connectionId).selectAll().where("name", "=", name).executeTakeFirst();

export async function getOperation(db: Db, connection: Connection, name: string): Promise<Operation> {
  const operation = await findOperation(db, connection.id, name);
  if (operation) return operation;
  throw new CountersignError(
    "not_found",
    `${connection.name} has no operation named ${name}. Run Discover, or author it.`,
  );
}

const ofOrganization = (db: Db, orgId: string) =>
  db
    .selectFrom("operations")
    .where("connectionId", "in", db.selectFrom("connections").select("id").where("orgId", "=", orgId));

/** Loads the operations that changed at or after a revision. Without `revision`, loads all except the candidates. */
export function operationsChangedSince(db: Db, orgId: string, revision: number | undefined): Promise<Operation[]> {
  const query = ofOrganization(db, orgId).selectAll();
  return (
    revision === undefined ? query.where("state", "!=", "candidate") : query.where("changedIn", ">=", revision)
  ).execute();
}

/** Loads all the operations of these connections, except the candidates. */
export async function operationsInUse(db: Db, connectionIds: string[]): Promise<Operation[]> {
  if (connectionIds.length === 0) return [];
  const query = db.selectFrom("operations").selectAll().where("connectionId", "in", connectionIds);
  return query.where("state", "!=", "candidate").execute();
}

/**
 * Starts an update that stamps each row with the organization's revision, so that a snapshot can load only the changed
 * rows. Every update must start here, under the organization's lock. The transaction may raise the revision before or
 * after the update, or leave that to a later transaction.
 */
const updateOperations = (tx: Db) =>
  tx.updateTable("operations").set((row) => ({
    changedIn: row
      .selectFrom("connections")
      .innerJoin("organizations", "organizations.id", "connections.orgId")
      .select("revision")
      .whereRef("connections.id", "=", "operations.connectionId"),
  }));

export const countOperations = (db: Db, orgId: string) =>
  ofOrganization(db, orgId)
    .select((row) => ["connectionId", "state", row.fn.countAll<number>().as("count")])
    .groupBy(["connectionId", "state"])
    .execute();

interface OperationFilter extends PageRequest {
  state?: Operation["state"] | undefined;
  search?: string | undefined;
}

/** Loads one page of operations, by name, without their definitions. */
export async function pageOperations(db: Db, connectionId: string, { limit, cursor, state, search }: OperationFilter) {
  let query = ofConnection(db, connectionId)
    .select(["name", "route", "summary", "state", "class", "money", "notMoney", "alwaysAsk", "sentence", "bodyCheck"])
    .select(["source", "unsupported", "version", "listed", "revised", "review", "testedAt", "breaks"]);
  if (cursor) query = query.where("name", ">", cursor);
  if (state) query = query.where("state", "=", state);
  for (const word of search?.split(/\s+/).filter(Boolean) ?? [])
    query = query.where(anyContains(["name", "route", "summary"], word));
  const rows = await query
    .orderBy("name")
    .limit(limit + 1)
    .execute();
  return toPage(rows, limit, ({ name }) => name);
}

type Defined = Sourced & { marked?: boolean };

/** Inserts candidates, and returns the names that were stored. A name that has been taken meanwhile is skipped. */
export async function insertCandidates(tx: Db, connectionId: string, named: [string, Defined][]): Promise<Set<string>> {
  const rows = await tx
    .insertInto("operations")
    .values(
      named.map(([name, { definition, review, ...fields }]) => ({
        ...fields,
        id: newId("op"),
        connectionId,
        name,
        definition: definitionJson(definition),
        review: review ? JSON.stringify(review) : null,
        state: "candidate",
        money: fields.money ?? false,
        marked: fields.marked ?? false,
        version: 1,
        listed: true,
        breaks: "[]",
      })),
    )
    .onConflict((conflict) => conflict.columns(["connectionId", "name"]).doNothing())
    .returning("name")
    .execute();
  return new Set(rows.map(({ name }) => name));
}

export async function updateOperation(
  tx: Db,
  id: string,
  { definition, revised, proof, review, breaks, ...changes }: Partial<Operation>,
) {
  const json = (value: object | null | undefined) => value && JSON.stringify(value);
  await updateOperations(tx)
    .set({
      ...changes,
      definition: json(definition),
      revised: json(revised),
      proof: json(proof),
      review: json(review),
      breaks: json(breaks) ?? undefined,
    })
    .where("id", "=", id)
    .execute();
}

const takesBody = (connection: Pick<Connection, "kind">, { definition }: Defined) =>
  definition && connectorOf(connection).encodableBody?.(definition);

/** Replaces an operation's definition. The new definition is unproved and untested, and a money mark is kept. */
export const redefine = (
  tx: Db,
  connection: Pick<Connection, "kind">,
  { id, version, money, route, breaks, definition }: Operation,
  next: Defined,
) =>
  updateOperation(tx, id, {
    ...next,
    class: money ? "high" : next.class,
    money: money || next.money,
    notMoney: false,
    ...(next.route !== route && { sentence: null }),
    // A person relaxed the check of a body for one route.
    ...((next.route !== route || !takesBody(connection, next)) && { bodyCheck: "strict" }),
    marked: money || next.marked,
    version: version + 1,
    listed: true,
    revised: null,
    provedAt: null,
    testedAt: null,
    triedAt: null,
    proof: null,
    failure: null,
    sealedProofInput: null,
    breaks: breaksAfterRedefining(
      connectorOf(connection),
      next.definition,
      definition,
      breaks.filter(({ kind, accepted }) => next.route === route || (accepted && kind === "missing")),
    ),
  });

export async function deleteOperation(tx: Db, id: string): Promise<void> {
  await tx.deleteFrom("operations").where("id", "=", id).execute();
}

/**
 * Clears the tested status of a connection's operations, because a new address or credential may reach another system.
 */
export async function lapseTests(tx: Db, connectionId: string): Promise<void> {
  await updateOperations(tx)
    .set({ testedAt: null, triedAt: null, failure: null })
    .where("connectionId", "=", connectionId)
    .execute();
}

/**
 * Marks as tested each write that a test has prepared, provided that the connection has answered a read or has no
 * reads.
 */
export async function markPreparedWritesTested(tx: Db, connectionId: string): Promise<void> {
  const reads = await ofConnection(tx, connectionId)
    .select(["testedAt", "triedAt"])
    .where((row) => row.and({ state: "enabled", class: "read" }))
    .execute();
  if (reads.length > 0 && reads.every(({ testedAt, triedAt }) => (testedAt ?? triedAt) === null)) return;
  await updateOperations(tx)
    .set({ testedAt: Date.now() })
    .where("connectionId", "=", connectionId)
    .where("testedAt", "is", null)
    .where("triedAt", "is not", null)
    .where("class", "!=", "read")
    .execute();
}

/** Marks every operation as tested and proved, after a built-in's account call has succeeded. */
export async function markAllTested(tx: Db, connectionId: string): Promise<void> {
  const now = Date.now();
  await updateOperations(tx)
    .set((row) => ({ testedAt: now, provedAt: row.fn.coalesce("provedAt", row.val(now)) }))
    .where("connectionId", "=", connectionId)
    .execute();
}

/** The operation's page in the console. */
export const operationUrl = (publicUrl: string, org: string, connection: string, operation: string): string =>
  `${publicUrl}/orgs/${org}/connections/${connection}?tab=operations&operation=${encodeURIComponent(operation)}`;
