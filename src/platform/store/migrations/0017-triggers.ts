// Keeps the state of live triggers, their firings, and the deliveries and items that they have seen.
import { sql } from "kysely";
import type { Migration } from "./migration.ts";

export const triggers: Migration = ({ serial, json }) => [
  `create table triggers (
    id text primary key, org_id text not null references organizations, agent text not null, name text not null,
    paused_at bigint, sealed_secret text, next_at bigint, last_due_at bigint, work_at bigint, last_look ${json},
    setback_id text, secret_version integer not null, unique (org_id, agent, name))`,
  "create index triggers_by_work on triggers (work_at)",
  `create table trigger_firings (
    seq ${serial}, id text not null unique, trigger_id text not null references triggers, at bigint not null,
    cause text not null, outcome text not null, code text, reason text, times integer not null,
    sealed_input text, run_id text, started_at bigint, due_at bigint, repeats_id text,
    earlier_writes integer not null default 0)`,
  "create index firings_by_trigger on trigger_firings (trigger_id, at)",
  "create index firings_by_outcome on trigger_firings (trigger_id, outcome, seq)",
  "create index firings_by_start on trigger_firings (trigger_id, started_at)",
  `create table trigger_keys (
    trigger_id text not null references triggers, digest text not null, seen_at bigint not null,
    primary key (trigger_id, digest))`,
  `create table trigger_alerts (
    org_id text not null references organizations, subject text not null, at bigint not null,
    primary key (org_id, subject))`,
  // A member who has chosen their mails has not turned this one off.
  async ({ tx, engine }) => {
    const events =
      engine === "sqlite"
        ? sql`json_insert(events, '$[#]', 'trigger.failed')`
        : sql`(events::jsonb || '"trigger.failed"'::jsonb)::json`;
    await sql`update mailboxes set events = ${events} where events is not null`.execute(tx);
  },
];
