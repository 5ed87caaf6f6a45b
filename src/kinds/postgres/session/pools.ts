// Every setting of a session comes from its connection. Left alone, `pg` would fill gaps from PG* variables and
// ~/.pgpass, which belong to whoever runs Countersign, and would open a socket that egress has not checked.
import { Client, type ClientConfig, Pool, type PoolClient } from "pg";
import { withoutBrackets } from "../../../platform/egress/addresses.ts";
import type { Tls } from "../../../platform/egress/transport.ts";
import { CountersignError, messageOf } from "../../../platform/errors.ts";
import type { Target } from "../../connector.ts";
import { tlsModeOf } from "../tls-mode.ts";
import type { SqlType } from "../types.ts";

const SESSIONS = 10;
const IDLE_MS = 30_000;
export const NO_TLS = "The server does not support SSL connections";

interface Kept {
  pool: Pool;
  /** By oid. */
  types: Map<number, SqlType>;
}

const kept = new Map<string, Kept>();

class OwnClient extends Client {
  constructor(config?: ClientConfig) {
    super(config);
    // When it is the driver that gives up on a login, it leaves the socket open.
    this.connection.on("error", () => this.connection.stream.destroy());
  }

  /** The driver's own would add PGOPTIONS and PGREPLICATION. */
  getStartupConf() {
    return { user: this.user, database: this.database, application_name: "countersign" };
  }
}

export function loginOf({ address, credential }: Target) {
  if (credential?.type !== "basic" || !credential.username) {
    throw new CountersignError("upstream_failed", "This connection has no user name. An Admin can enter one.", {
      cause: "wrong_credential",
    });
  }
  const { hostname, port, pathname } = new URL(address);
  const { username: user, password } = credential;
  const database = decodeURIComponent(pathname.slice(1)) || user;
  return { host: withoutBrackets(hostname), port: Number(port), database, user, password };
}

function tlsOptions(tls: Tls | null): ClientConfig["ssl"] {
  const { ca, certificate: cert, key } = tls ?? {};
  const mode = tlsModeOf(tls);
  // Anyone can get a certificate from a public authority, so only a private one vouches without the name.
  const anyName = ca && mode !== "verify-full" && { checkServerIdentity: () => undefined };
  return { ca, cert, key, rejectUnauthorized: Boolean(ca) || mode.startsWith("verify"), ...anyName };
}

function newPool(target: Target, encrypted: boolean): Pool {
  const { password, ...login } = loginOf(target);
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
    max: SESSIONS,
    idleTimeoutMillis: IDLE_MS,
    connectionTimeoutMillis: limits.upstreamSeconds * 1000,
  });
}

const keyOf = ({ key }: Target, encrypted: boolean) => `${key} ${encrypted}`;

async function takeFrom(target: Target, encrypted: boolean) {
  const key = keyOf(target, encrypted);
  const known = kept.get(key);
  const { pool, types }: Kept = known ?? { pool: newPool(target, encrypted), types: new Map() };
  const forgetIfEmpty = () =>
    pool.totalCount + pool.waitingCount === 0 && kept.get(key)?.pool === pool && kept.delete(key);
  if (!known) {
    kept.set(key, { pool, types });
    // A lost session fails the call that used it. Unheard, its event would also end the process.
    pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
    pool.on("remove", forgetIfEmpty);
  }
  return { client: await pool.connect().finally(forgetIfEmpty), types };
}

export async function takeClient(target: Target): Promise<{ client: PoolClient; types: Kept["types"] }> {
  const mode = tlsModeOf(target.tls);
  if (mode === "disable" || kept.has(keyOf(target, false))) return takeFrom(target, false);
  return takeFrom(target, true).catch((error) =>
    mode === "prefer" && messageOf(error) === NO_TLS ? takeFrom(target, false) : Promise.reject(error),
  );
}

export async function closePools(): Promise<void> {
  const pools = [...kept.values()];
  kept.clear();
  await Promise.all(pools.map(({ pool }) => pool.end()));
}
