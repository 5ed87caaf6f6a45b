// Marks the saved functions that may use the global `writes` to be analysed again. A script's lineage stays as it is.
import type { Migration } from "./migration.ts";

export const writeLineage: Migration = () => [
  `update versions set needs_analysis = 1
    where resource_id in (select id from resources where kind = 'function') and cast(body as text) like '%writes%'`,
];
