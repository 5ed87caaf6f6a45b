// An authorization code is sent only to a redirect address that its client registered beforehand.
import { z } from "zod";
import { isLoopbackHost } from "../../platform/egress/addresses.ts";
import { text } from "../../platform/input.ts";

/** The schemes that a browser handles itself. Any other scheme, such as `cursor:`, opens an app. */
const BROWSER_SCHEME = /^(https?|wss?|ftp|file|filesystem|blob|data|about|javascript|vbscript|view-source):$/;

const isLoopback = ({ protocol, hostname }: URL) => protocol === "http:" && isLoopbackHost(hostname);

function isUsable(address: string): boolean {
  const url = URL.parse(address);
  if (!url || address.includes("#") || url.username || url.password) return false;
  return url.protocol === "https:" || isLoopback(url) || !BROWSER_SCHEME.test(url.protocol);
}

export const redirectsSchema = z
  .array(text(500).refine(isUsable, "must be https, http on loopback, or an app's own scheme, with no fragment"))
  .min(1)
  .max(20);

/**
 * Removes the port of a loopback address, because a program on a person's computer listens on any free port (RFC 8252
 * section 7.3).
 */
function withoutLoopbackPort(address: string): string {
  const url = URL.parse(address);
  if (!url || !isLoopback(url)) return address;
  url.port = "";
  return url.href;
}

/** Whether the address is one of the client's redirect addresses. The port of a loopback address is ignored. */
export const isRegisteredRedirect = (registered: string[], address: string): boolean =>
  registered.map(withoutLoopbackPort).includes(withoutLoopbackPort(address));

/**
 * Describes where the code will go, for the consent page: the host or app, and whether it is on the person's own
 * computer.
 */
export function describeRedirect(address: string): { host: string; local: boolean } {
  const url = new URL(address);
  if (url.protocol.startsWith("http")) return { host: url.host, local: isLoopbackHost(url.hostname) };
  return { host: `${url.protocol}//${url.host}`, local: true };
}
