import type { Db } from "../platform/store/store.ts";
import type { Connection } from "./connections.ts";
import { grantKey } from "./grants.ts";
import { findOperation, type Operation } from "./operations.ts";
import { withProviderMarks } from "./providers.ts";
import type { Snapshot } from "./snapshot.ts";

/** The operation that a call names. `connection` and `operation` are undefined if they were not found. */
export interface Subject {
  /** Such as `finance.getInvoice`. */
  reference: string;
  operationName: string;
  connection: Connection | undefined;
  operation: Operation | undefined;
}

/** Looks the operation up in the snapshot, which has only enabled ones. For a proof, it then asks the store. */
export async function findSubject(
  db: Db,
  snapshot: Snapshot,
  { connection, reference, operationName }: Omit<Subject, "operation">,
  { isProof }: { isProof: boolean },
): Promise<Subject> {
  const enabled =
    connection && snapshot.enabled.get(grantKey({ connectionId: connection.id, operation: operationName }));
  const stored = connection && !enabled && isProof && (await findOperation(db, connection.id, operationName));
  return { reference, operationName, connection, operation: stored ? withProviderMarks(connection, stored) : enabled };
}
