// A code goes only to an address that its client named beforehand.
import { z } from "zod";
import { isLoopbackHost } from "../../platform/egress/addresses.ts";
import { text } from "../../platform/input.ts";

/** A browser handles these itself. Any other scheme, such as `cursor:`, opens an app. */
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

/** A program on a person's computer listens on whichever port is free (RFC 8252 section 7.3). */
function withoutLoopbackPort(address: string): string {
  const url = URL.parse(address);
  if (!url || !isLoopback(url)) return address;
  url.port = "";
  return url.href;
}

export const isAmong = (named: string[], address: string): boolean =>
  named.map(withoutLoopbackPort).includes(withoutLoopbackPort(address));

/** Who gets the code, as a person can judge it. */
export function destinationOf(address: string): { host: string; local: boolean } {
  const url = new URL(address);
  if (url.protocol.startsWith("http")) return { host: url.host, local: isLoopbackHost(url.hostname) };
  return { host: `${url.protocol}//${url.host}`, local: true };
}
