// Keeps the values that were too large for a model's answer.
import type { Migration } from "./migration.ts";

export const results: Migration = ({ json }) => [
  `create table results (
    id text primary key, org_id text not null, caller_key text not null, run_id text, write_id text,
    bytes integer not null, expires_at bigint not null, sources ${json} not null, sealed text not null)`,
  "create index results_by_caller on results (org_id, caller_key, expires_at, bytes)",
  "create index results_by_expiry on results (expires_at)",
  "create index results_by_run on results (run_id)",
  "create index results_by_write on results (write_id)",
];
