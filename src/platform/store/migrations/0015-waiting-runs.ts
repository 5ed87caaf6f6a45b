// Keeps the journal of a run that waits for writes, and which writes those are.
import type { Migration } from "./migration.ts";

export const waitingRuns: Migration = () => [
  "alter table runs add column resumes integer not null default 0",
  "alter table runs add column is_restored boolean not null default false",
  `create table run_journals (
    run_id text not null references runs (id), number integer not null, sealed text not null,
    primary key (run_id, number))`,
  `create table write_waits (
    write_id text not null references writes (id), run_id text not null references runs (id), org_id text not null,
    is_due boolean not null, primary key (write_id, run_id))`,
  "create index write_waits_by_run on write_waits (run_id, is_due)",
  "create index write_waits_by_org on write_waits (is_due, org_id)",
];
