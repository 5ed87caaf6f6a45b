import { isLoopbackHost } from "../platform/egress/addresses.ts";

/**
 * Returns the origins that count as this server. On one person's machine, `localhost` and `127.0.0.1` are the same
 * server.
 */
export function ownOrigins(publicUrl: string): string[] {
  const { protocol, hostname, port } = new URL(publicUrl);
  const aliases = isLoopbackHost(hostname) ? ["localhost", "127.0.0.1", "[::1]"] : [];
  return [publicUrl, ...aliases.map((alias) => new URL(`${protocol}//${alias}:${port}`).origin)];
}
