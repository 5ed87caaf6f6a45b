// Lets an operation say why its calls are failing, and a function which outputs it has lost. Marks the saved functions and
// scripts to be analysed again.
import type { Migration } from "./migration.ts";

export const shapes: Migration = ({ json }) => [
  "alter table operations add column failure text",
  `alter table versions add column lost_outputs ${json}`,
  "alter table versions add column needs_analysis integer not null default 0",
  "update versions set needs_analysis = 1 where resource_id in (select id from resources where kind <> 'agent')",
];
