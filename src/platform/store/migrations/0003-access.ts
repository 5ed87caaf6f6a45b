// Access that ends for good. The first release kept no record of a removal but its log entry, so the log says whose
// sessions and tokens are from before one.
import { sql } from "kysely";
import type { Conversion, Migration } from "./migration.ts";

/** The sign-in library never renews a session here, so its row was last updated when it began. */
async function dateSessions({ tx, engine }: Conversion): Promise<void> {
  const seconds = engine === "postgres" ? sql`extract(epoch from updated_at)` : sql`unixepoch(updated_at, 'subsec')`;
  await sql`update sessions set started_at = round(${seconds} * 1000)`.execute(tx);
}

/** Nobody else takes a former member's place: a list that becomes empty leaves the connection with no approver. */
async function dropFormerApprovers({ tx }: Conversion): Promise<void> {
  const named = sql<{ id: string; org: string; approvers: string[] }>`
    select id, org_id as org, approvers from connections where approvers is not null`;
  for (const { id, org, approvers } of (await named.execute(tx)).rows) {
    const members = await sql<{ id: string }>`select user_id as id from members where org_id = ${org}`.execute(tx);
    const left = approvers.filter((userId) => members.rows.some((member) => member.id === userId));
    await sql`update connections set approvers = ${JSON.stringify(left)} where id = ${id}`.execute(tx);
  }
}

/** A write whose caller has no `issuedAt` counts as older than any removal, so those of returned members need one. */
async function dateWritesOfReturnedMembers({ tx }: Conversion): Promise<void> {
  const writes = sql<{ id: string; caller: { actor: object }; issued: number }>`
    select writes.id, caller, coalesce(tokens.created_at, writes.created_at) as issued from writes
    join access_ends on access_ends.org_id = writes.org_id and holder_id = caller -> 'actor' ->> 'userId'
    left join tokens on tokens.id = caller -> 'actor' ->> 'tokenId'
    where writes.created_at > ended_at and status not in ('sent', 'refused', 'revoked')`;
  for (const { id, caller, issued } of (await writes.execute(tx)).rows) {
    const dated = JSON.stringify({ ...caller, actor: { ...caller.actor, issuedAt: issued } });
    await sql`update writes set caller = ${dated} where id = ${id}`.execute(tx);
  }
}

export const access: Migration = () => [
  `create table access_ends (
    org_id text not null references organizations, holder_id text not null, ended_at bigint not null,
    primary key (org_id, holder_id))`,
  "alter table sessions add column started_at bigint not null default 0",
  "alter table users add column address_proved boolean not null default false",
  "alter table users add column reclaimed_at bigint not null default 0",
  "alter table invitations add column mailed_hash text",
  "alter table tokens add column issued_by text",
  "alter table channels add column address_set_by text",
  dateSessions,

  // The log is read once, since it may be long.
  `create table access_history (
    org_id text, at bigint, action text, subject text, actor_kind text, actor_id text, token_id text, host text)`,
  `insert into access_history
    select org_id, at, action, subject, actor ->> 'kind', actor ->> 'userId', detail ->> 'tokenId', detail ->> 'host'
    from log where kind = 'change' and action in (
      'member.add', 'member.remove', 'invitation.create', 'token.issue', 'channel.create', 'channel.update')`,
  `insert into access_ends
    select org_id, users.id, max(at) from access_history join users on users.email = subject
    where action = 'member.remove' group by org_id, users.id`,
  `update tokens set revoked_at = (
      select ended_at from access_ends
      where access_ends.org_id = tokens.org_id and holder_id = tokens.user_id and ended_at > tokens.created_at)
    where revoked_at is null`,
  `update tokens set issued_by = (
      select max(actor_id) from access_history where action = 'token.issue' and token_id = tokens.id)
    where scope = 'agent'`,
  // The log does not have a channel's id, so this takes whoever first pointed a channel at its host.
  `update channels set address_set_by = (
      select actor_id from access_history
      where action like 'channel.%' and access_history.org_id = channels.org_id and access_history.host = channels.host
      order by subject <> channels.name, at limit 1)`,
  `delete from invitations where exists (
    select 1 from access_ends join users on users.id = holder_id
    where access_ends.org_id = invitations.org_id and (holder_id = invited_by or users.email = invitations.email)
      and not exists (
        select 1 from access_history
        where action = 'invitation.create' and access_history.org_id = invitations.org_id
          and subject = invitations.email and at > ended_at))`,
  // The operator made the first account and those of `user add`. A provider verified those that have no password.
  `update users set address_proved = true
    where id = (select id from users order by created_at limit 1)
      or (email_verified and id not in (select user_id from accounts where provider_id = 'credential'))
      or 'system' = (
        select actor_kind from access_history where action = 'member.add' and subject = users.email
        order by at limit 1)`,
  "drop table access_history",
  dropFormerApprovers,
  dateWritesOfReturnedMembers,
];
