// Lets a write refer to the output of an earlier write.
import type { Migration } from "./migration.ts";

export const references: Migration = () => [
  "alter table writes add column reference_state text",
  "alter table writes add column has_dependents boolean not null default false",
  "alter table writes add column awaited_policy integer",
  `create table write_references (
    source_id text not null references writes (id), write_id text not null references writes (id),
    primary key (source_id, write_id))`,
  "create index write_references_by_write on write_references (write_id)",
];
