// Who asks to sign in. Every client is public: it has no secret, and being known here gives it nothing.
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
  /** Its own word. */
  name: string;
  redirectUris: string[];
  /** The host that publishes its metadata document. A client that registered itself has none. */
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

/** RFC 7591. Anyone may register, so only the newest of the clients that nobody has allowed are kept. */
export async function registerClient(store: Store, limits: Limits, metadata: unknown): Promise<Client> {
  const { client_name: given, redirect_uris: redirectUris } = parseMetadata(metadataSchema, metadata);
  const name = given || UNNAMED;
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

export async function keepClient(tx: Db, id: string): Promise<void> {
  await tx.updateTable("oauthClients").set({ allowed: true }).where("id", "=", id).execute();
}

interface Reach {
  store: Store;
  outbound: Outbound;
  limits: Limits;
}

async function publishedClient({ outbound, limits }: Reach, id: string): Promise<Client> {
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

export async function findClient(reach: Reach, id: string): Promise<Client> {
  if (/^https?:/i.test(id)) return publishedClient(reach, id);
  const client = await reach.store.db.selectFrom("oauthClients").selectAll().where("id", "=", id).executeTakeFirst();
  if (client) return { ...client, publisher: null };
  throw oauthRefusal(
    "invalid_client",
    "This client is not registered here. Remove Countersign from it, and add the address again.",
  );
}
