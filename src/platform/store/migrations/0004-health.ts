// Gives each health its reason, and turns `ok` into `unchecked` where the store shows no call that worked.
import type { Migration } from "./migration.ts";

/** A new address or credential clears every `tested_at`. Earlier calls count only if the login has never changed. */
const A_LIVE_CALL_WORKED = `environment = 'live' and (
  exists (
    select 1 from operations where operations.connection_id = endpoints.connection_id
    and (tested_at is not null or (endpoints.login_version = 0 and proved_at is not null)))
  or exists (
    select 1 from connections where connections.id = endpoints.connection_id
    and endpoints.login_version = 0 and kind <> 'api' and discovery is not null))`;

export const health: Migration = () => [
  "alter table endpoints add column health_reason text",
  `update endpoints set health = 'unchecked',
    health_reason = 'No call is known to have worked with this address and credential yet.'
    where health = 'ok' and not (${A_LIVE_CALL_WORKED})`,
  `update endpoints set health_reason = 'The last call did not get through. Check the address, and that the system is up.'
    where health = 'unreachable'`,
  `update endpoints
    set health_reason = 'It is not signed in, or its credential was rejected. An Admin can sign in, or replace the credential.'
    where health = 'needs_sign_in'`,
];
