import type { ClientBase } from "pg";

/**
 * Whether a pooler such as PgBouncer stands between the client and PostgreSQL, given the result of `pg_backend_pid()`.
 * A pooler makes up the process id that it announces at login, because any of its sessions may serve the client.
 */
export const isPooled = (client: ClientBase, backendPid: unknown): boolean =>
  !("processID" in client && client.processID === Number(backendPid));
