// Records which versions are drafts, so that a version which was rolled back is no longer the start of the next edit.
import type { Migration } from "./migration.ts";

const activations = `from log where log.org_id = resources.org_id and log.subject = resources.name
  and log.action = resources.kind || '.activate'`;

export const drafts: Migration = () => [
  "alter table resources add column first_draft integer",
  `update resources set first_draft = coalesce(live_version, 0) + 1
    where latest_version > coalesce(live_version, 0)`,
  // Where the log shows a roll-back, only the versions that were saved after the last activation are drafts.
  `update resources set first_draft = (
      select min(version) from versions
      where resource_id = resources.id and created_at > (select max(log.at) ${activations}))
    where first_draft is not null
      and live_version < (select max(cast(log.detail ->> 'version' as integer)) ${activations})`,
];
