// Times are milliseconds since 1970, except in the five tables whose form the sign-in library sets.
import type { Migration } from "./migration.ts";

export const first: Migration = ({ serial, json, timestamp }) => [
  "create table settings (name text primary key, value text not null)",
  `create table jobs (
    id ${serial}, name text not null, run_at bigint not null, attempts integer not null)`,
  "create index jobs_due on jobs (run_at)",

  `create table users (
    id text primary key, name text not null, email text not null unique, email_verified boolean not null, image text,
    two_factor_enabled boolean not null,
    created_at ${timestamp} not null, updated_at ${timestamp} not null)`,
  `create table sessions (
    id text primary key, user_id text not null references users, token text not null unique,
    ip_address text, user_agent text,
    expires_at ${timestamp} not null, created_at ${timestamp} not null, updated_at ${timestamp} not null)`,
  "create index sessions_by_user on sessions (user_id)",
  `create table accounts (
    id text primary key, user_id text not null references users, account_id text not null, provider_id text not null,
    password text, scope text, access_token text, refresh_token text, id_token text,
    access_token_expires_at ${timestamp}, refresh_token_expires_at ${timestamp},
    created_at ${timestamp} not null, updated_at ${timestamp} not null)`,
  "create index accounts_by_user on accounts (user_id)",
  "create unique index accounts_by_subject on accounts (provider_id, account_id)",
  `create table verifications (
    id text primary key, identifier text not null, value text not null,
    expires_at ${timestamp} not null, created_at ${timestamp} not null, updated_at ${timestamp} not null)`,
  "create index verifications_by_identifier on verifications (identifier)",
  `create table two_factors (
    id text primary key, user_id text not null unique references users, secret text not null, backup_codes text not null,
    verified boolean not null, failed_verification_count integer, locked_until ${timestamp})`,
  "create table sign_in_attempts (key text primary key, count integer not null, window_ends_at bigint not null)",
  `create table password_resets (
    hash text primary key, user_id text not null references users, replaces text not null, expires_at bigint not null)`,
  "create table setup_links (hash text primary key, expires_at bigint not null)",

  `create table organizations (
    id text primary key, name text not null unique, public boolean not null, agents_md text not null, keeps_responses boolean not null,
    paused boolean not null, second_person boolean not null, fresh_sign_in boolean not null, revision bigint not null, created_at bigint not null)`,
  `create table policies (
    org_id text not null references organizations, version integer not null, terms ${json}, set_by text not null,
    set_at bigint not null, primary key (org_id, version))`,
  `create table members (
    org_id text not null references organizations, user_id text not null references users, role text not null,
    created_at bigint not null, primary key (org_id, user_id))`,
  "create index members_by_user on members (user_id)",
  `create table invitations (
    id text primary key, org_id text not null references organizations, email text not null, role text not null,
    hash text not null unique, invited_by text not null references users, expires_at bigint not null,
    unique (org_id, email))`,
  `create table tokens (
    id text primary key, hash text not null unique, scope text not null, name text not null, hint text not null,
    org_id text references organizations, user_id text references users, agent text, resource text, secret_expires_at bigint,
    created_at bigint not null, expires_at bigint, revoked_at bigint, last_used_at bigint)`,
  "create index tokens_by_user on tokens (user_id)",
  "create index tokens_by_agent on tokens (org_id, agent)",
  `create table oauth_clients (
    id text primary key, name text not null, redirect_uris ${json} not null, allowed boolean not null,
    registered_at bigint not null)`,
  `create table oauth_grants (
    token_id text primary key references tokens, client_id text not null, redirect_uri text not null,
    challenge text not null, code_hash text not null unique, family_hash text unique, refresh_hash text,
    previous_hash text, salt text not null, rotated_at bigint not null)`,

  `create table notices (
    id ${serial}, org_id text not null, at bigint not null, type text not null, subject text not null,
    status text not null, write_id text, run_id text)`,
  `create table channels (
    id text primary key, org_id text not null references organizations, name text not null, kind text not null,
    host text not null, events ${json} not null, sealed text not null, last_delivery ${json})`,
  `create table mailboxes (
    org_id text not null references organizations, user_id text not null references users, events ${json},
    last_delivery ${json}, primary key (org_id, user_id))`,
  `create table outbox (
    id text primary key, channel_id text references channels on delete cascade, sealed text not null,
    attempts integer not null, created_at bigint not null, due_at bigint not null)`,
  "create index outbox_due on outbox (due_at)",

  `create table connections (
    id text primary key, org_id text not null references organizations, name text not null, kind text not null,
    provider text, disabled boolean not null, access_level text not null, rate_limit ${json},
    success_condition ${json}, account_check ${json}, discovery ${json}, probe_minutes integer,
    always_ask ${json} not null, approvers ${json}, archived_name text, created_at bigint not null,
    unique (org_id, name))`,
  `create table endpoints (
    id text primary key, connection_id text not null references connections, environment text not null,
    address text not null, credential ${json}, fixed_parameters ${json} not null, transport ${json} not null,
    sealed_login text not null, login_version integer not null, account_version integer not null,
    settings ${json} not null, health text not null, account ${json} not null, unique (connection_id, environment))`,
  `create table oauth_tokens (
    endpoint_id text primary key references endpoints on delete cascade, sealed text,
    generation integer not null, lease_until bigint not null)`,
  `create table oauth_flows (
    hash text primary key, user_id text not null, sealed text not null, expires_at bigint not null)`,
  `create table rate_turns (key text primary key, times ${json} not null)`,
  `create table documents (
    id text primary key, connection_id text not null references connections, name text not null,
    title text not null, format text not null, size integer not null, digest text not null,
    updated_at bigint not null, sections ${json} not null, text text not null, unique (connection_id, name))`,
  `create table files (
    id text primary key, org_id text not null, caller_key text not null, content_type text not null, name text,
    sealed text not null, expires_at bigint not null)`,
  `create table operations (
    id text primary key, connection_id text not null references connections, name text not null,
    route text not null, summary text not null, description text not null,
    state text not null, class text not null, money boolean not null, marked boolean not null, source text not null,
    definition ${json}, unsupported text, review ${json}, version integer not null, listed boolean not null, revised ${json},
    changed_in bigint not null default 0, not_money boolean not null default false, always_ask boolean not null default false, sentence text,
    proved_at bigint, tested_at bigint, tried_at bigint, breaks ${json} not null, proof ${json}, unique (connection_id, name))`,
  "create index operations_by_change on operations (connection_id, changed_in)",
  "create index operations_by_state on operations (connection_id, state)",
  `create table missing_methods (
    operation_id text primary key references operations on delete cascade, calls integer not null,
    last_called_at bigint not null)`,
  `create table shapes (
    operation_id text primary key references operations on delete cascade, route text not null, fields ${json} not null,
    called_at bigint not null, erased_at bigint not null)`,
  `create table samples (
    operation_id text not null references operations on delete cascade, outcome text not null, at bigint not null,
    sealed text not null)`,
  "create index samples_by_operation on samples (operation_id, outcome, at)",
  "create table retests (operation_id text primary key references operations on delete cascade, org_id text not null)",
  `create table resources (
    id text primary key, org_id text not null references organizations, kind text not null, name text not null,
    latest_version integer not null, live_version integer, unique (org_id, kind, name))`,
  `create table versions (
    resource_id text not null references resources, version integer not null, body ${json} not null, last_test ${json},
    created_by text not null, created_at bigint not null, primary key (resource_id, version))`,
  `create table runs (
    seq ${serial}, id text not null unique, org_id text not null, actor ${json} not null, caller_key text not null,
    purpose text not null, kind text not null, name text, version integer, status text not null, stage text,
    error_code text, sealed text, created_at bigint not null, updated_at bigint not null, deadline bigint)`,
  "create index runs_by_org on runs (org_id, seq)",
  "create index runs_by_deadline on runs (deadline) where deadline is not null",

  `create table models (
    org_id text primary key references organizations, provider text not null, address text not null,
    model text not null, sealed_key text)`,
  `create table conversations (
    org_id text not null references organizations, user_id text not null, sealed text,
    turn_id text, stopping boolean not null, lease_until bigint not null, primary key (org_id, user_id))`,

  `create table writes (
    seq ${serial}, id text not null unique, org_id text not null references organizations,
    connection_id text not null references connections, operation_name text not null, summary text not null,
    class text not null, money boolean not null, status text not null, status_reason text,
    caller ${json} not null, caller_key text not null, run_id text, operation_id text,
    input ${json} not null, input_digest text not null, request ${json} not null, request_digest text not null,
    target ${json} not null, digest text not null, decision ${json}, settlement ${json}, batch_id text,
    attempt integer not null, sealed_result text, created_at bigint not null, updated_at bigint not null,
    deadline bigint, policy_at bigint, unique (connection_id, operation_id))`,
  "create index writes_by_policy on writes (org_id, policy_at) where policy_at is not null",
  "create index writes_by_org on writes (org_id, seq)",
  "create index writes_by_status on writes (org_id, status, seq)",
  "create index writes_by_request on writes (connection_id, request_digest, status)",
  "create index writes_by_run on writes (run_id) where run_id is not null",
  "create index writes_by_batch on writes (batch_id)",
  "create index writes_by_deadline on writes (deadline) where deadline is not null",

  `create table log (
    id ${serial}, org_id text not null, at bigint not null, kind text not null, action text not null,
    actor ${json} not null, subject text not null, outcome text not null, answers ${json},
    duration_ms double precision, run_id text, write_id text, detail ${json} not null)`,
  "create index log_by_org on log (org_id, id)",
  "create index log_by_run on log (run_id) where run_id is not null",
  "create index log_by_write on log (write_id) where write_id is not null",
  "create table log_chains (org_id text primary key, body text not null, mac text not null)",
  `create table log_checkpoints (
    org_id text not null, seq bigint not null, body text not null, mac text not null, primary key (org_id, seq))`,
  `create table log_tallies (
    org_id text not null, starts_at bigint not null, measure text not null, label text not null, subject text not null,
    count bigint not null, total_ms double precision not null, primary key (org_id, starts_at, measure, label, subject))`,
  `create table grant_uses (
    org_id text not null, holder text not null, grant_key text not null, since bigint not null, used_at bigint,
    primary key (org_id, holder, grant_key))`,
];
