// Lets a person relax an operation's body check. Marks the saved functions and scripts to be analysed again, so that
// their lineages name the keys that hold a dot.
import type { Migration } from "./migration.ts";

export const bodyCheck: Migration = () => [
  "alter table operations add column body_check text not null default 'strict'",
  "update versions set needs_analysis = 1 where resource_id in (select id from resources where kind <> 'agent')",
];
