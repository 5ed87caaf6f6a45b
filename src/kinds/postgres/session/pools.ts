// Keeps a connection pool for each target. Every setting comes from the connection. By default `pg` would fill gaps
// from PG* variables and ~/.pgpass, which belong to whoever runs Countersign, and would open a socket that egress has
// not checked.

import { Client, type ClientConfig, Pool, type PoolClient } from "pg";
import { withoutBrackets } from "../../../platform/egress/addresses.ts";
import type { Tls } from "../../../platform/egress/transport.ts";
import { messageOf } from "../../../platform/errors.ts";
import { upstreamError } from "../../api/diagnosis.ts";
import type { Target } from "../../target.ts";
import type { SqlType } from "../sql-type.ts";
import { tlsModes } from "../tls-mode.ts";

const POOL_SIZE = 10;
const IDLE_MS = 30_000;
/** The driver's error message for a server that has TLS turned off. */
export const NO_TLS = "The server does not support SSL connections";

interface PoolEntry {
  pool: Pool;
  /** The database's types, cached by oid. */
  types: Map<number, SqlType>;
}

const pools = new Map<string, PoolEntry>();

class OwnClient extends Client {
  constructor(config?: ClientConfig) {
    super(config);
    // The driver leaves the socket open when it gives up on a login itself.
    this.connection.on("error", () => this.connection.stream.destroy());
  }

  /** Replaces the driver's method, which would add PGOPTIONS and PGREPLICATION. */
  getStartupConf() {
    return { user: this.user, database: this.database, application_name: "countersign" };
  }
}

/** Returns the host, port, database, user and password of a target. Throws if it has no user name. */
export function loginSettings({ address, credential }: Target) {
  if (credential?.type !== "basic" || !credential.username)
    throw upstreamError("wrong_credential", "This connection has no user name. Ask an Admin to enter one.");
  const { hostname, port, pathname } = new URL(address);
  const { username: user, password } = credential;
  const database = decodeURIComponent(pathname.slice(1)) || user;
  return { host: withoutBrackets(hostname), port: Number(port), database, user, password };
}

function tlsOptions(tls: Tls | null): ClientConfig["ssl"] {
  const { ca, certificate: cert, key } = tls ?? {};
  const mode = tlsModes.effective(tls);
  // Anyone can get a certificate from a public authority, so the host name check is skipped only for a private one.
  const anyName = ca && mode !== "verify-full" && { checkServerIdentity: () => undefined };
  return { ca, cert, key, rejectUnauthorized: Boolean(ca) || mode.startsWith("verify"), ...anyName };
}

function newPool(target: Target, encrypted: boolean): Pool {
  const { password, ...login } = loginSettings(target);
  const { egress, tls, limits } = target;
  return new Pool({
    ...login,
    Client: OwnClient,
    password: () => password,
    stream: () => egress.socket(),
    ssl: encrypted && tlsOptions(tls),
    sslnegotiation: "postgres",
    enableChannelBinding: encrypted,
    keepAlive: true,
    max: POOL_SIZE,
    idleTimeoutMillis: IDLE_MS,
    connectionTimeoutMillis: limits.upstreamSeconds * 1000,
  });
}

const poolKey = ({ key }: Target, encrypted: boolean) => `${key} ${encrypted}`;

async function borrowClient(target: Target, encrypted: boolean) {
  const key = poolKey(target, encrypted);
  const known = pools.get(key);
  const { pool, types }: PoolEntry = known ?? { pool: newPool(target, encrypted), types: new Map() };
  const forgetIfEmpty = () =>
    pool.totalCount + pool.waitingCount === 0 && pools.get(key)?.pool === pool && pools.delete(key);
  if (!known) {
    pools.set(key, { pool, types });
    // A lost session fails the call that used it. Without a listener, its error event would also end the process.
    pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    pool.on("remove", forgetIfEmpty);
  }
  return { client: await pool.connect().finally(forgetIfEmpty), types };
}

/** Borrows a client from the target's pool. Falls back to an unencrypted one only in the TLS mode `prefer`. */
export async function takeClient(target: Target): Promise<{ client: PoolClient; types: PoolEntry["types"] }> {
  const mode = tlsModes.effective(target.tls);
  if (mode === "disable" || pools.has(poolKey(target, false))) return borrowClient(target, false);
  return borrowClient(target, true).catch((error) =>
    mode === "prefer" && messageOf(error) === NO_TLS ? borrowClient(target, false) : Promise.reject(error),
  );
}

export async function closePools(): Promise<void> {
  const open = [...pools.values()];
  pools.clear();
  await Promise.all(open.map(({ pool }) => pool.end()));
}
