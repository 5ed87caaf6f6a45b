// Resources as people write them, and the grants that they stand for.

import { z } from "zod";
import { byKey, FUNCTIONS, functionGrant, type Grant, grantKey, isFunction, termsSchema } from "../catalog/grants.ts";
import { findOperation } from "../catalog/operations.ts";
import { findResource } from "../catalog/resources.ts";
import { referenceOf, type Snapshot } from "../catalog/snapshot.ts";
import type { KeyResolver } from "../impact/lineage/lineage.ts";
import { invalidInput } from "../platform/errors.ts";
import { didYouMean } from "../platform/spelling.ts";
import type { Db } from "../platform/store/store.ts";
import { everythingIn } from "../runs/holdings.ts";

const MAX_RESOURCES = 10_000;

const name = z
  .string()
  .max(300)
  .regex(
    /^\w+(\.[\w$]+)?$/,
    "must name an operation (finance.getInvoice), a function (functions.compare) or a whole connection (finance)",
  );

export const resourcesSchema = z.array(z.union([name, termsSchema.extend({ name })])).max(MAX_RESOURCES);
type Written = z.infer<typeof resourcesSchema>[number];

export const warningSchema = z.object({
  code: z.string(),
  message: z.string(),
  line: z.number().optional(),
  stage: z.string().optional(),
});
export type Warning = z.infer<typeof warningSchema>;

export interface Lookup {
  db: Db;
  snapshot: Snapshot;
}

/** It need not be enabled or live yet. */
export async function findGrant({ db, snapshot }: Lookup, reference: string): Promise<Grant | undefined> {
  const [connectionName = "", operation = ""] = reference.split(".");
  if (connectionName === FUNCTIONS)
    return (await findResource(db, snapshot.orgId, "function", operation)) && functionGrant(operation);
  const grant = { connectionId: snapshot.connectionsByName.get(connectionName)?.id ?? "", operation };
  return snapshot.enabled.has(grantKey(grant)) || (await findOperation(db, grant.connectionId, operation))
    ? grant
    : undefined;
}

export async function getGrant(lookup: Lookup, reference: string, path: string): Promise<Grant> {
  const grant = await findGrant(lookup, reference);
  if (grant) return grant;
  const near = didYouMean(
    reference,
    everythingIn(lookup.snapshot).map((held) => held.reference),
  );
  throw invalidInput([{ path, message: `${reference} does not exist.${near || " Check its name"}` }]);
}

/** A whole connection stands for the operations enabled at this moment, never for later ones. An entry of its own wins over it. */
export async function grantsFrom(lookup: Lookup, resources: Written[], path: string): Promise<Grant[]> {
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
  if (twice) throw invalidInput([{ path, message: `${twice[0]} is listed twice. Give it once, with all its terms` }]);
  const sorted = [...byKey([...wholes, ...singles]).values()].map((grant) => ({
    grant,
    by: referenceOf(snapshot, grant),
  }));
  return sorted.sort((a, b) => (a.by < b.by ? -1 : 1)).map(({ grant }) => grant);
}

export function writtenOf(snapshot: Snapshot, grant: Grant): Written {
  const { connectionId: _connection, operation: _operation, ...terms } = grant;
  return Object.values(terms).some(Boolean)
    ? { name: referenceOf(snapshot, grant), ...terms }
    : referenceOf(snapshot, grant);
}

export const isOn = (snapshot: Snapshot, grant: Grant): boolean =>
  isFunction(grant) ? snapshot.functions.has(grant.operation) : snapshot.enabled.has(grantKey(grant));

export const warningsOn = (snapshot: Snapshot, grants: Grant[]): Warning[] =>
  grants
    .filter((grant) => !isOn(snapshot, grant))
    .map((grant) => ({
      code: "not_enabled",
      message: `${referenceOf(snapshot, grant)} is not ${isFunction(grant) ? "live" : "enabled"}, so calls to it are refused until it is.`,
    }));

/** How the lineage names what a version calls. One that is not enabled yet counts as a read, so that its fields are followed. */
export function keysOf(snapshot: Snapshot, grants: Grant[]): KeyResolver {
  const byReference = new Map(grants.map((grant) => [referenceOf(snapshot, grant), grantKey(grant)]));
  return (reference) => {
    const key = byReference.get(reference);
    return key === undefined ? undefined : { key };
  };
}
