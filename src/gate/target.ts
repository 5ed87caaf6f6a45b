// The only place where a connection's secrets are decrypted for use. They live as long as the snapshot that it is in.

import type { Connection } from "../catalog/connections.ts";
import { type Endpoint, type Login, openLogin } from "../catalog/endpoints.ts";
import { findFile, insertFile } from "../files/files.ts";
import type { Target } from "../kinds/connector.ts";
import { basicToken, isOAuth } from "../kinds/credential.ts";
import { secretsEchoedBy, secretsKeptFor } from "../kinds/credential-secrets.ts";
import type { Egress } from "../platform/egress/egress.ts";
import { CountersignError } from "../platform/errors.ts";
import { secondsFromNow } from "../platform/limits.ts";
import { createRedactor, isDistinctive, type Redactor } from "../platform/redaction.ts";
import { accessTokenOf } from "./access-token.ts";
import type { Gate } from "./gate.ts";
import { keptOnRoute } from "./route-rule.ts";

/** Where a call goes. */
export interface Place {
  connection: Connection;
  endpoint: Endpoint;
}

interface Opened {
  login: Login;
  egress: Egress;
  /** All of them, for keeping them from a model. */
  secrets: string[];
  /** Those that the system could echo. */
  echoed: string[];
  redact: Redactor;
  /** Which access token `redact` covers. */
  accessToken?: string;
}

const opened = new WeakMap<Endpoint, Opened>();

function proxySecrets(proxy: string | null): string[] {
  const [username = "", password] = proxy
    ? [new URL(proxy).username, new URL(proxy).password].map(decodeURIComponent)
    : [];
  return password ? [password, basicToken(username, password)] : [];
}

export function openEndpoint(gate: Gate, endpoint: Endpoint): Opened {
  let found = opened.get(endpoint);
  if (!found) {
    const login = openLogin(gate.secrets, endpoint);
    const ofProxy = proxySecrets(login.proxy);
    // The system never sees the proxy's password, so a short one in its answer would be data.
    const echoed = [...secretsEchoedBy(endpoint.address, login.credential), ...ofProxy.filter(isDistinctive)];
    found = {
      login,
      secrets: [...secretsKeptFor(endpoint.address, login.credential), ...ofProxy],
      echoed,
      redact: createRedactor(echoed),
      egress: gate.outbound.via({ tls: login.tls, proxy: login.proxy }),
    };
    opened.set(endpoint, found);
  }
  return found;
}

function fileKeeper(gate: Gate, orgId: string, callerKey: string, redact: Redactor): Target["keepFile"] {
  return async (bytes, givenType, givenName) => {
    const readings = [bytes.toString("latin1"), bytes.toString("utf8")];
    if (readings.some((text) => redact.text(text) !== text)) {
      throw new CountersignError(
        "upstream_failed",
        "The system answered with a file that holds the connection's credential, so it was not kept.",
        { cause: "unreadable" },
      );
    }
    const [contentType, name] = [redact.text(givenType), givenName && redact.text(givenName).replaceAll("\0", "")];
    const expiresAt = secondsFromNow(gate.limits.resultRetentionSeconds);
    const id = await insertFile(gate.store.db, gate.secrets, { orgId, callerKey, contentType, name, expiresAt }, bytes);
    return { url: `${gate.publicUrl}/api/v1/orgs/${orgId}/files/${id}`, contentType, size: bytes.length, name };
  };
}

interface Opening {
  /** A target that the system has just turned away, whose access token is then replaced. */
  rejected?: Target;
  /** Go on without a token if the connection is not signed in. */
  unsigned?: boolean;
}

export async function openTarget(
  gate: Gate,
  { connection, endpoint }: Place,
  callerKey: string,
  { rejected, unsigned }: Opening = {},
): Promise<Target> {
  const open = openEndpoint(gate, endpoint);
  const { login, egress } = open;
  let credential: Target["credential"];
  if (isOAuth(login.credential) && unsigned && endpoint.health === "needs_sign_in") credential = null;
  else if (isOAuth(login.credential)) {
    const stale = rejected?.credential?.type === "bearer" ? rejected.credential.token : undefined;
    const { accessToken, refreshToken = "" } = await accessTokenOf(
      gate,
      { ...open, endpoint, credential: login.credential },
      stale,
    );
    if (open.accessToken !== accessToken)
      Object.assign(open, { accessToken, redact: createRedactor([...open.echoed, accessToken, refreshToken]) });
    credential = { type: "bearer", token: accessToken };
  } else credential = login.credential;

  return {
    connectionId: connection.id,
    key: `${endpoint.id} ${endpoint.loginVersion}`,
    address: endpoint.address,
    destination: endpoint,
    credential,
    redact: open.redact,
    tls: login.tls,
    successCondition: connection.successCondition,
    egress: keptOnRoute(connection, egress),
    limits: gate.limits,
    db: gate.store.db,
    keepFile: fileKeeper(gate, connection.orgId, callerKey, open.redact),
    async findFile(id) {
      const file = await findFile(gate.store.db, gate.secrets, connection.orgId, id);
      return file?.callerKey === callerKey ? file : undefined;
    },
  };
}
