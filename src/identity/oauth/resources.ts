// A client can sign in to two MCP endpoints. A token that was issued for one endpoint is refused everywhere else.
import { ownOrigins } from "../own-origins.ts";
import { oauthRefusal } from "./refusal.ts";

export const SCOPE_BY_RESOURCE = { "/mcp": "use", "/mcp/admin": "admin" } as const;
export type Resource = keyof typeof SCOPE_BY_RESOURCE;

/** Reads a resource indicator (RFC 8707). */
export function parseResource(publicUrl: string, indicator: string): { resource: Resource; org: string | null } {
  const url = URL.parse(indicator);
  const resource = url?.pathname.replace(/\/$/, "");
  if (url && ownOrigins(publicUrl).includes(url.origin) && (resource === "/mcp" || resource === "/mcp/admin"))
    return { resource, org: url.searchParams.get("org") || null };
  const message = `The client asks for access to another address. Give it ${publicUrl}/mcp or ${publicUrl}/mcp/admin.`;
  throw oauthRefusal("invalid_target", message);
}
