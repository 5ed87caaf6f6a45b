// Converts between a holder's list of resources, as its author writes it, and the grants that are stored.

import { z } from "zod";
import { byKey, FUNCTIONS, functionGrant, type Grant, grantKey, isFunction, termsSchema } from "../catalog/grants.ts";
import { findOperation } from "../catalog/operations.ts";
import { findResource } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { KeyResolver } from "../impact/lineage/lineage.ts";
import { invalidField } from "../platform/errors.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Db } from "../platform/store/store.ts";
import { listAllCallable } from "../runs/holdings.ts";

const MAX_RESOURCES = 10_000;

const name = z
  .string()
  .max(300)
  .regex(
    /^\w+(\.[\w$]+)?$/,
    "must name an operation (finance.getInvoice), a function (functions.compare) or a whole connection (finance)",
  );

/** A holder's list of resources. Each entry is a name, or a name with terms. */
export const resourcesSchema = z.array(z.union([name, termsSchema.extend({ name })])).max(MAX_RESOURCES);
type ResourceEntry = z.infer<typeof resourcesSchema>[number];

export const warningSchema = z.object({
  code: z.string(),
  message: z.string(),
  line: z.number().optional(),
  stage: z.string().optional(),
});
export type Warning = z.infer<typeof warningSchema>;

/** Where names are looked up: first in the snapshot, then in the store for anything not yet enabled or live. */
export interface Lookup {
  db: Db;
  snapshot: Snapshot;
}

/** Finds the operation or function that a reference names. It does not have to be enabled or live yet. */
export async function findGrant({ db, snapshot }: Lookup, reference: string): Promise<Grant | undefined> {
  const [connectionName = "", operation = ""] = reference.split(".");
  if (connectionName === FUNCTIONS)
    return (await findResource(db, snapshot.orgId, "function", operation)) && functionGrant(operation);
  const grant = { connectionId: snapshot.connectionsByName.get(connectionName)?.id ?? "", operation };
  return snapshot.enabled.has(grantKey(grant)) || (await findOperation(db, grant.connectionId, operation))
    ? grant
    : undefined;
}

/** Like `findGrant`, but throws an input error at `path` if the reference names nothing. */
export async function getGrant(lookup: Lookup, reference: string, path: string): Promise<Grant> {
  const grant = await findGrant(lookup, reference);
  if (grant) return grant;
  const near = didYouMean(
    reference,
    listAllCallable(lookup.snapshot).map((held) => held.reference),
  );
  throw invalidField(path, `${reference} does not exist.${near || " Check its name"}`);
}

/**
 * Resolves a list of resources to sorted grants. A whole connection stands for the operations that are enabled now,
 * never for later ones. An operation's own entry overrides its connection's entry.
 */
export async function resolveGrants(lookup: Lookup, resources: ResourceEntry[], path: string): Promise<Grant[]> {
  const { snapshot } = lookup;
  const [wholes, singles]: [Grant[], Grant[]] = [[], []];
  for (const written of new Set(resources)) {
    const { name: reference, ...terms } = typeof written === "string" ? { name: written } : written;
    const connectionId = snapshot.connectionsByName.get(reference)?.id;
    const enabled = [...(connectionId ? snapshot.enabled.values() : [])].filter(
      (each) => each.connectionId === connectionId,
    );
    const found = connectionId
      ? enabled.map((each) => ({ connectionId, operation: each.name }))
      : [await getGrant(lookup, reference, path)];
    (connectionId ? wholes : singles).push(...found.map((each) => ({ ...each, ...terms })));
  }
  const listed = Map.groupBy(new Set(resources), (written) => (typeof written === "string" ? written : written.name));
  const twice = [...listed].find(([, { length }]) => length > 1);
  if (twice) throw invalidField(path, `${twice[0]} is listed twice. Give it once, with all its terms`);
  const sorted = [...byKey([...wholes, ...singles]).values()].map((grant) => ({
    grant,
    by: referenceOf(snapshot, grant),
  }));
  return sorted.sort((a, b) => (a.by < b.by ? -1 : 1)).map(({ grant }) => grant);
}

/** Converts a grant back to an entry in a list of resources. */
export function toResourceEntry(snapshot: Snapshot, grant: Grant): ResourceEntry {
  const { connectionId: _connection, operation: _operation, ...terms } = grant;
  return Object.values(terms).some(Boolean)
    ? { name: referenceOf(snapshot, grant), ...terms }
    : referenceOf(snapshot, grant);
}

export const isCallable = (snapshot: Snapshot, grant: Grant): boolean =>
  isFunction(grant) ? snapshot.functions.has(grant.operation) : snapshot.enabled.has(grantKey(grant));

/** Returns a warning for each grant whose operation is not enabled or whose function is not live. */
export const notEnabledWarnings = (snapshot: Snapshot, grants: Grant[]): Warning[] =>
  grants
    .filter((grant) => !isCallable(snapshot, grant))
    .map((grant) => ({
      code: "not_enabled",
      message: `${referenceOf(snapshot, grant)} is not ${isFunction(grant) ? "live" : "enabled"}, so calls to it are refused until it is.`,
    }));

/**
 * Returns a function that maps a reference to its grant key, for the lineage analysis. An operation that is not enabled
 * yet counts as a read, so that its fields are followed.
 */
export function grantKeyResolver(snapshot: Snapshot, grants: Grant[]): KeyResolver {
  const byReference = new Map(grants.map((grant) => [referenceOf(snapshot, grant), grantKey(grant)]));
  return (reference) => {
    const key = byReference.get(reference);
    return key === undefined ? undefined : { key };
  };
}
