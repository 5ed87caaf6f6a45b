// The MCP clients that ask to sign in. Every client is public: it has no secret, and being registered gives it no
// access.
import { z } from "zod";
import type { Outbound } from "../../platform/egress/egress.ts";
import { inputError, text } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import { fetchDocument } from "../../platform/oauth/http.ts";
import type { Db, Json, Store } from "../../platform/store/store.ts";
import { redirectsSchema } from "./redirects.ts";
import { oauthRefusal } from "./refusal.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    oauthClients: { id: string; name: string; redirectUris: Json<string[]>; allowed: boolean; registeredAt: number };
  }
}

export interface Client {
  id: string;
  /** The name that the client gives itself. Nothing verifies it. */
  name: string;
  redirectUris: string[];
  /** The host that publishes the client's metadata document. Null for a client that registered itself. */
  publisher: string | null;
}

const nameSchema = text(2000).transform((name) => name.trim().slice(0, 100).toWellFormed());
const metadataSchema = z.object({ client_name: nameSchema.nullish(), redirect_uris: redirectsSchema });
const documentSchema = metadataSchema.extend({
  client_id: z.string(),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

function parseMetadata<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw oauthRefusal(
    error.issues.some(({ path }) => path[0] === "redirect_uris") ? "invalid_redirect_uri" : "invalid_client_metadata",
    `The client's metadata cannot be used. ${inputError(error.issues).message}`,
  );
}

const UNNAMED = "An MCP client";

/**
 * Registers a client (RFC 7591). Anyone may register, so of the clients that no person has allowed, only the newest are
 * kept.
 */
export async function registerClient(store: Store, limits: Limits, metadata: unknown): Promise<Client> {
  const { client_name: chosenName, redirect_uris: redirectUris } = parseMetadata(metadataSchema, metadata);
  const name = chosenName || UNNAMED;
  const id = `client_${digestOf([name, redirectUris]).slice(0, 32)}`;
  const registeredAt = Date.now();
  await store.transaction(async (tx) => {
    await tx
      .insertInto("oauthClients")
      .values({ id, name, redirectUris: JSON.stringify(redirectUris), allowed: false, registeredAt })
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ registeredAt }))
      .execute();
    const newest = tx
      .selectFrom("oauthClients")
      .select("id")
      .where("allowed", "=", false)
      .orderBy("registeredAt", "desc")
      .limit(Math.ceil(limits.unusedClients));
    await tx.deleteFrom("oauthClients").where("allowed", "=", false).where("id", "not in", newest).execute();
  });
  return { id, name, redirectUris, publisher: null };
}

/** Marks a client as allowed by a person, so that newer registrations never evict it. */
export async function markClientAllowed(tx: Db, id: string): Promise<void> {
  await tx.updateTable("oauthClients").set({ allowed: true }).where("id", "=", id).execute();
}

interface Dependencies {
  store: Store;
  outbound: Outbound;
  limits: Limits;
}

/** Fetches and checks the metadata document of a client whose id is a URL. */
async function fetchPublishedClient({ outbound, limits }: Dependencies, id: string): Promise<Client> {
  const url = URL.parse(id);
  if (url?.protocol !== "https:" || url.pathname === "/" || id !== url.origin + url.pathname + url.search)
    throw oauthRefusal("invalid_client", "A client's address must start with https:// and have a plain path.");
  const network = { egress: outbound.via({ tls: null, proxy: null }), limits };
  const document = parseMetadata(documentSchema, await fetchDocument(network, "The client's metadata document", id));
  if (document.client_id !== id)
    throw oauthRefusal("invalid_client", "The client's metadata document names another client_id than its address.");
  if (![document.token_endpoint_auth_method, ...document.token_endpoint_auth_methods_supported].includes("none"))
    throw oauthRefusal("invalid_client", "Only public clients can sign in. Give this one a member token instead.");
  return { id, name: document.client_name || UNNAMED, redirectUris: document.redirect_uris, publisher: url.host };
}

/**
 * Returns a registered client, or fetches the client's metadata if its id is a URL. Throws `invalid_client` for an
 * unknown id.
 */
export async function findClient(deps: Dependencies, id: string): Promise<Client> {
  if (/^https?:/i.test(id)) return fetchPublishedClient(deps, id);
  const client = await deps.store.db.selectFrom("oauthClients").selectAll().where("id", "=", id).executeTakeFirst();
  if (client) return { ...client, publisher: null };
  const message = "This client is not registered here. Remove Countersign from it, and add the address again.";
  throw oauthRefusal("invalid_client", message);
}
