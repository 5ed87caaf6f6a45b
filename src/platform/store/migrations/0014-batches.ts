// Keeps each approval's size and approver, and the writes that it did not send, whatever becomes of them later.
import type { Migration } from "./migration.ts";

export const batches: Migration = () => [
  `create table batches (
    id text primary key, org_id text not null references organizations, approved_by text not null,
    approved_at bigint not null, total integer not null)`,
  "create index batches_by_org on batches (org_id, approved_at)",
  `create table batch_setbacks (
    batch_id text not null, write_id text not null references writes (id), outcome text not null, reason text,
    primary key (batch_id, write_id))`,
];
