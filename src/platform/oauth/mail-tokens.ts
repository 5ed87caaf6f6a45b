// Gets the OAuth tokens with which Countersign signs in to a mail server such as Microsoft 365, by client credentials.
import { isLoopbackHost } from "../egress/addresses.ts";
import { CountersignError } from "../errors.ts";
import { secondsFromNow } from "../limits.ts";
import type { Network } from "./http.ts";

export interface MailOAuthSettings {
  smtpTokenUrl?: string | undefined;
  smtpClientId?: string | undefined;
  smtpClientSecret?: string | undefined;
  smtpScope?: string | undefined;
}

const MICROSOFT_SCOPE = "https://outlook.office365.com/.default";
/** A token is replaced this long before it expires. A token without a lifetime serves for one mail. */
const MARGIN_SECONDS = 120;

/** Checks the settings, and returns the source of tokens. Returns undefined when the mail server takes no OAuth. */
export function mailTokens(settings: MailOAuthSettings) {
  const { smtpTokenUrl: tokenUrl, smtpClientId: clientId, smtpClientSecret: clientSecret, smtpScope } = settings;
  if (!tokenUrl && !clientId && !clientSecret && !smtpScope) return undefined;
  if (!tokenUrl || !clientId || !clientSecret) {
    const message = "OAuth for mail needs all of --smtp-token-url, --smtp-client-id and --smtp-client-secret.";
    throw new CountersignError("invalid_input", message);
  }
  const url = URL.parse(tokenUrl);
  if (url?.protocol !== "https:" && !(url?.protocol === "http:" && isLoopbackHost(url.hostname))) {
    const message = "--smtp-token-url must be like https://login.microsoftonline.com/TENANT/oauth2/v2.0/token.";
    throw new CountersignError("invalid_input", message);
  }
  const client = { tokenUrl, clientId, clientSecret, clientAuthentication: "body" as const };
  let current: { accessToken: string; renewAt: number } | undefined;

  return {
    async get(network: Network): Promise<string> {
      if (current && Date.now() < current.renewAt) return current.accessToken;
      const { exchangeGrant } = await import("./requests.ts");
      const grant = { grant_type: "client_credentials", scope: smtpScope ?? MICROSOFT_SCOPE };
      const { tokens, summary } = await exchangeGrant(network, client, grant);
      if (!tokens?.access_token) {
        const message = `The mail server's sign-in service gave no token (${summary}). Whoever runs Countersign can check --smtp-client-id and its secret.`;
        throw new CountersignError("upstream_failed", message);
      }
      const renewAt = secondsFromNow((tokens.expires_in ?? 0) - MARGIN_SECONDS);
      current = { accessToken: tokens.access_token, renewAt };
      return current.accessToken;
    },
    /** Drops a token that the mail server refused. A permission granted since then is only in a new token. */
    forget() {
      current = undefined;
    },
  };
}
