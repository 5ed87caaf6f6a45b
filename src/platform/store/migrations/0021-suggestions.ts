// Keeps the inputs that the Builder or an assistant suggests for a proof that it leaves to a person.
import type { Migration } from "./migration.ts";

export const suggestions: Migration = () => [
  `create table suggestions (
    id text primary key, operation_id text not null references operations on delete cascade,
    sealed text not null, created_at bigint not null)`,
  "create index suggestions_by_operation on suggestions (operation_id)",
];
