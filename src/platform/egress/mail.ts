// Sends mail over SMTP, on a socket that passes the address rules. A mail may hold a link that sets a password, so TLS
// is required unless the mail server is on this machine or the operator turns it off.
import { once } from "node:events";
import { isIP } from "node:net";
import { z } from "zod";
import { CountersignError, messageOf } from "../errors.ts";
import type { Limits } from "../limits.ts";
import { type MailOAuthSettings, mailTokens } from "../oauth/mail-tokens.ts";
import { createRedactor } from "../redaction.ts";
import { isLoopbackHost, withoutBrackets } from "./addresses.ts";
import type { Egress } from "./egress.ts";

export interface Mail {
  /** Becomes the Message-ID. It is the same on each retry, so that a mailbox can drop a duplicate. */
  id: string;
  to: string;
  subject: string;
  text: string;
  html: string;
}

export type SendMail = (egress: Egress, mail: Mail, seconds: number) => Promise<void>;

export interface MailSettings extends MailOAuthSettings {
  smtpUrl?: string | undefined;
  mailFrom?: string | undefined;
  publicUrl?: string | undefined;
  limits: Limits;
}

function parseServer(text: string) {
  try {
    const { protocol, hostname, port, username, password, search } = new URL(text);
    if (!hostname || !/^smtps?:$/.test(protocol) || !/^(\?tls=(required|off))?$/.test(search)) throw new TypeError();
    const secure = protocol === "smtps:";
    const encrypts = search ? search === "?tls=required" : !isLoopbackHost(hostname);
    return {
      host: withoutBrackets(hostname),
      port: Number(port) || (secure ? 465 : 587),
      secure,
      requireTLS: encrypts,
      ignoreTLS: !encrypts,
      ...(username && { auth: { user: decodeURIComponent(username), pass: decodeURIComponent(password) } }),
    };
  } catch {
    // The text is not quoted, since it may hold a password.
    const message =
      "--smtp-url must be like smtp://user:password@mail.example.com:587, or smtps://…, with ?tls=required or ?tls=off as its only option. Percent-encode the user and the password.";
    throw new CountersignError("invalid_input", message);
  }
}

/**
 * Returns the name to greet the mail server with: the public URL's host, or the sender's domain if that host is no full
 * domain name. In a container nodemailer would say `[127.0.0.1]`, to which Google's relay answers 421.
 */
function greetingName(publicUrl: string | undefined, senderDomain: string): string {
  const host = publicUrl ? new URL(publicUrl).hostname : "";
  return host.includes(".") && !isIP(host) && !isLoopbackHost(host) ? host : senderDomain;
}

/**
 * Checks the mail settings, and returns the function that sends a mail. Returns undefined when no mail server is set.
 */
export function mailSender(settings: MailSettings): SendMail | undefined {
  const { smtpUrl, mailFrom = "", publicUrl, limits } = settings;
  const tokens = mailTokens(settings);
  if (!smtpUrl) {
    if (tokens) throw new CountersignError("invalid_input", "With --smtp-token-url, give --smtp-url too.");
    return undefined;
  }
  const server = parseServer(smtpUrl);
  const from = { name: "Countersign", address: mailFrom.trim() };
  if (!z.regexes.html5Email.test(from.address)) {
    const message = "With --smtp-url, give --mail-from as a plain address, such as countersign@example.com.";
    throw new CountersignError("invalid_input", message);
  }
  if (tokens && server.auth?.pass)
    throw new CountersignError("invalid_input", "With --smtp-token-url, leave the password out of --smtp-url.");
  const domain = from.address.slice(from.address.indexOf("@") + 1);
  const name = greetingName(publicUrl, domain);

  return async (egress, { id, to, ...content }, seconds) => {
    const { createTransport } = await import("nodemailer");
    const accessToken = await tokens?.get({ egress, limits });
    const user = server.auth?.user ?? from.address;
    const auth = accessToken ? { type: "OAuth2" as const, user, accessToken } : server.auth;
    const connection = egress.socket();
    // An error without a listener would end the process. nodemailer adds its own only once it has the socket, and
    // notices the failure when the socket closes.
    connection.on("error", () => {});
    const timer = setTimeout(() => connection.destroy(new Error("it did not answer in time")), seconds * 1000);
    try {
      await once(connection.connect(server.port, server.host), "connect");
      await createTransport({ ...server, name, auth, connection }).sendMail({
        ...content,
        from,
        to: { name: "", address: to },
        messageId: `<${id}@${domain}>`,
        headers: { "Auto-Submitted": "auto-generated" },
      });
    } catch (error) {
      connection.destroy();
      if (error instanceof CountersignError) throw error;
      const isLoginRefused = error instanceof Error && "code" in error && error.code === "EAUTH";
      if (isLoginRefused) tokens?.forget();
      const why = createRedactor([server.auth?.pass ?? "", accessToken ?? ""]).text(messageOf(error));
      const toCheck = isLoginRefused && tokens ? `that the OAuth client may send as ${user}` : "--smtp-url";
      const message = `The mail server did not take the mail (${why}). Whoever runs Countersign can check ${toCheck}.`;
      throw new CountersignError("upstream_failed", message);
    } finally {
      clearTimeout(timer);
    }
  };
}
