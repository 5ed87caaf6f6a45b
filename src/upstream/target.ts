// The only place where a login's secrets are decrypted for use. They stay in memory as long as the login's snapshot does.

import { decryptLogin, type Login, type LoginSecrets } from "../catalog/logins.ts";
import type { ResolvedConnection } from "../catalog/resolve.ts";
import { findFile, storeFile } from "../files/files.ts";
import { basicToken, isOAuth } from "../kinds/credential.ts";
import { findSecrets } from "../kinds/credential-secrets.ts";
import { connectorOf } from "../kinds/registry.ts";
import type { Target } from "../kinds/target.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { createRedactor, isDistinctive, type Redactor } from "../platform/redaction.ts";
import { currentTokens, type TokenNeeds } from "./access-token.ts";
import { recordHealth } from "./health.ts";
import { withRouteFilter } from "./route-filter.ts";
import type { UpstreamServices } from "./services.ts";

interface OpenedLogin extends LoginSecrets {
  egress: Egress;
  /** Every secret of the login. None may reach a model. */
  allSecrets: string[];
  /** The secrets that the system could echo back. */
  echoedSecrets: string[];
  redact: Redactor;
  /** The access token that `redact` currently removes. */
  accessToken?: string;
}

const openedLogins = new WeakMap<Login, OpenedLogin>();

function proxySecrets(proxy: string | null): string[] {
  if (!proxy) return [];
  const [username = "", password] = [new URL(proxy).username, new URL(proxy).password].map(decodeURIComponent);
  return password ? [password, basicToken(username, password)] : [];
}

/** Decrypts a login, and caches the result with its redactor and its outbound client. */
export function openLogin(
  { secrets, outbound }: Pick<UpstreamServices, "secrets" | "outbound">,
  { connection, endpoint, login }: Omit<ResolvedConnection, "callerKey">,
): OpenedLogin {
  const cached = openedLogins.get(login);
  if (cached) return cached;
  const { credential, tls, proxy } = decryptLogin(secrets, login);
  const { all, echoed } = findSecrets(connectorOf(connection), endpoint.address, credential);
  // The system never sees the proxy's password, so a short password that appears in an answer is only data.
  const echoedSecrets = [...echoed, ...proxySecrets(proxy).filter(isDistinctive)];
  const allSecrets = [...all, ...proxySecrets(proxy)];
  const [redact, egress] = [createRedactor(echoedSecrets), outbound.via({ tls, proxy })];
  const opened = { credential, tls, proxy, allSecrets, echoedSecrets, redact, egress };
  openedLogins.set(login, opened);
  return opened;
}

function fileKeeper(services: UpstreamServices, owner: ResolvedConnection, redact: Redactor): Target["keepFile"] {
  return async (bytes, givenType, givenName) => {
    const latin1 = bytes.toString("latin1");
    // The third reading finds a secret in UTF-16.
    const readings = [latin1, bytes.toString("utf8"), latin1.replaceAll("\0", "")];
    if (readings.some((text) => redact.text(text) !== text)) {
      const message = "The system answered with a file that holds the connection's credential, so it was not kept.";
      throw new CountersignError("upstream_failed", message, { cause: "unreadable" });
    }
    const [{ orgId }, { callerKey }] = [owner.connection, owner];
    const [contentType, name] = [redact.text(givenType), givenName && redact.text(givenName).replaceAll("\0", "")];
    return storeFile(services, { orgId, callerKey }, { bytes, contentType, name }, "system");
  };
}

interface OpenOptions extends Pick<TokenNeeds, "isRecentEnough"> {
  /** A target whose access token the system has just rejected. That token is replaced. */
  rejected?: Target;
  /** Go on without a token if the login needs a sign-in. */
  signInOptional?: boolean;
}

/** Returns the login's credential. For OAuth that is a current access token, which is redacted from then on. */
async function currentCredential(
  services: UpstreamServices,
  resolved: ResolvedConnection,
  opened: OpenedLogin,
  { rejected, signInOptional, isRecentEnough }: OpenOptions,
): Promise<Target["credential"]> {
  const { login } = resolved;
  const { credential, egress } = opened;
  if (!isOAuth(credential)) return credential;
  if (signInOptional && login.health === "needs_sign_in") return null;
  const rejectedToken = rejected?.credential?.type === "bearer" ? rejected.credential.token : undefined;
  const { accessToken, refreshToken = "" } = await currentTokens(
    services,
    { login, credential, egress },
    { rejectedToken, isRecentEnough },
  ).catch(async (error) => {
    if (error instanceof CountersignError) await recordHealth(services.store, resolved, { status: "failed", error });
    throw error;
  });
  if (opened.accessToken !== accessToken)
    Object.assign(opened, {
      accessToken,
      redact: createRedactor([...opened.echoedSecrets, accessToken, refreshToken]),
    });
  return { type: "bearer", token: accessToken };
}

/** Gathers everything that a connector needs to talk to the system. A failure to get a token is stored as health. */
export async function openTarget(
  services: UpstreamServices,
  resolved: ResolvedConnection,
  options: OpenOptions = {},
): Promise<Target> {
  const { connection, endpoint, login, callerKey } = resolved;
  const opened = openLogin(services, resolved);
  const credential = await currentCredential(services, resolved, opened, options);
  return {
    connectionId: connection.id,
    key: `${login.id} ${login.version}`,
    address: endpoint.address,
    config: endpoint,
    credential,
    redact: opened.redact,
    tls: opened.tls,
    successCondition: connection.successCondition,
    egress: withRouteFilter(connection, opened.egress),
    limits: services.limits,
    db: services.store.db,
    keepFile: fileKeeper(services, resolved, opened.redact),
    findFile: (id) => findFile(services.store.db, services.secrets, { orgId: connection.orgId, callerKey }, id),
  };
}
