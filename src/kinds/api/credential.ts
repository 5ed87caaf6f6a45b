// Adds a credential to an HTTP request.
import { basicToken, type CredentialSlot, type PlainCredential } from "../credential.ts";
import type { Location } from "./call.ts";

/** Whether the credential is sent under this name, so that no parameter may use the name. */
export function holdsCredential(slot: CredentialSlot | null, location: Location, name: string): boolean {
  const names = (slot?.names ?? [slot?.name]).map((taken) => taken?.toLowerCase());
  if (slot?.type === "query") return location === "query" && names.includes(name.toLowerCase());
  return location === "cookie" ? names.includes("cookie") : location === "header" && names.includes(name.toLowerCase());
}

function credentialHeaders(credential: PlainCredential | null): { name: string; value: string }[] {
  if (credential?.type === "bearer") return [{ name: "authorization", value: `Bearer ${credential.token}` }];
  if (credential?.type === "basic")
    return [{ name: "authorization", value: `Basic ${basicToken(credential.username, credential.password)}` }];
  if (credential?.type === "header") return [credential];
  return credential?.type === "headers" ? credential.headers : [];
}

/** Returns the URL and headers with the credential added. */
export function withCredential(url: URL, headers: Record<string, string>, credential: PlainCredential | null) {
  if (credential?.type !== "query") {
    const signed = { ...headers };
    for (const { name, value } of credentialHeaders(credential)) signed[name.toLowerCase()] = value;
    return { url, headers: signed };
  }
  // The key is appended as text, because searchParams would re-encode the approved query in its own way.
  const signed = new URL(url);
  signed.search += `${url.search ? "&" : ""}${encodeURIComponent(credential.name)}=${encodeURIComponent(credential.value)}`;
  return { url: signed, headers };
}
