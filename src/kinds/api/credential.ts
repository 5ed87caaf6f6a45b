// Where a credential goes in an HTTP request.
import { basicToken, type CredentialSlot, type PlainCredential } from "../credential.ts";
import type { Location } from "./call.ts";

export function occupies(slot: CredentialSlot | null, location: Location, name: string): boolean {
  const names = (slot?.names ?? [slot?.name]).map((taken) => taken?.toLowerCase());
  if (slot?.type === "query") return location === "query" && names.includes(name.toLowerCase());
  return location === "cookie" ? names.includes("cookie") : location === "header" && names.includes(name.toLowerCase());
}

function headersOf(credential: PlainCredential | null): { name: string; value: string }[] {
  if (credential?.type === "bearer") return [{ name: "authorization", value: `Bearer ${credential.token}` }];
  if (credential?.type === "basic")
    return [{ name: "authorization", value: `Basic ${basicToken(credential.username, credential.password)}` }];
  if (credential?.type === "header") return [credential];
  return credential?.type === "headers" ? credential.headers : [];
}

export function withCredential(url: URL, headers: Record<string, string>, credential: PlainCredential | null) {
  if (credential?.type !== "query") {
    return {
      url,
      headers: {
        ...headers,
        ...Object.fromEntries(headersOf(credential).map(({ name, value }) => [name.toLowerCase(), value])),
      },
    };
  }
  // Appended as text: searchParams would encode the approved query again, in its own way.
  const signed = new URL(url);
  signed.search += `${url.search ? "&" : ""}${encodeURIComponent(credential.name)}=${encodeURIComponent(credential.value)}`;
  return { url: signed, headers };
}
