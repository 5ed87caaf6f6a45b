// What limiting the files that code creates, and erasing the files of a write, need to know about each file.
import type { Migration } from "./migration.ts";

export const files: Migration = () => [
  "alter table files add column digest text",
  "alter table files add column counted_bytes bigint not null default 0",
  "alter table files add column stored_at bigint not null default 0",
  // With these columns, adding up a caller's files does not go through their bytes.
  "create index files_by_owner on files (org_id, caller_key, digest, expires_at, counted_bytes, id)",
];
