import type { Command } from "commander";
import type { SsoSettings } from "../identity/sso/issuer.ts";
import { isLoopbackHost } from "../platform/egress/addresses.ts";
import { CountersignError } from "../platform/errors.ts";
import { option, parsedBy } from "./options.ts";

export interface SsoOptions {
  ssoIssuer?: string;
  ssoClientId?: string;
  ssoClientSecret?: string;
  ssoName: string;
}

/** Validates an issuer without normalizing it, because it is compared with the text that the provider publishes. */
const parseIssuer = parsedBy((text) => {
  if (!text) return undefined;
  const { protocol, hostname, search, hash, username } = new URL(text);
  const safe = protocol === "https:" || (protocol === "http:" && isLoopbackHost(hostname));
  if (!safe || search || hash || username) throw new TypeError();
  return text.trim();
}, "an issuer such as https://login.example.com/realms/acme");

export function addSsoOptions(command: Command): void {
  const options = [
    option("--sso-issuer <url>", "the OpenID Connect provider's issuer").argParser(parseIssuer),
    option("--sso-client-id <id>", "Countersign's client id at the provider"),
    option("--sso-client-secret <secret>", "the client secret; prefer the variable"),
    option("--sso-name <name>", "the provider's name on the button").default("single sign-on"),
  ];
  for (const each of options) command.addOption(each.helpGroup("Single sign-on:"));
}

export function readSsoSettings(options: SsoOptions): SsoSettings | undefined {
  const { ssoIssuer: issuer, ssoClientId: clientId, ssoClientSecret: clientSecret, ssoName: name } = options;
  if (issuer && clientId) return { issuer, clientId, clientSecret, name };
  if (!issuer && !clientId && !clientSecret) return undefined;
  throw new CountersignError("invalid_input", "Single sign-on needs both --sso-issuer and --sso-client-id.");
}
