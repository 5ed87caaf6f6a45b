// The MCP clients that ask to sign in. Every client is public: it has no secret, and being registered gives it no
// access.
import { z } from "zod";
import { inputError, text } from "../../platform/input.ts";
import { digestOf } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import type { Db, Json, Store } from "../../platform/store/store.ts";
import { redirectsSchema } from "./redirects.ts";
import { oauthRefusal } from "./refusal.ts";

declare module "../../platform/store/store.ts" {
  interface Tables {
    /** For a client whose id is a URL, the row is the copy of its document, and `registeredAt` is the last fetch. */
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
export const metadataSchema = z.object({ client_name: nameSchema.nullish(), redirect_uris: redirectsSchema });

/** Parses what a client says about itself, or throws the OAuth error that tells it what is wrong. */
export function parseMetadata<Schema extends z.ZodType>(schema: Schema, value: unknown): z.infer<Schema> {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw oauthRefusal(
    error.issues.some(({ path }) => path[0] === "redirect_uris") ? "invalid_redirect_uri" : "invalid_client_metadata",
    `The client's metadata cannot be used. ${inputError(error.issues).message}`,
  );
}

export const UNNAMED = "An MCP client";

/** Stores a client. Anyone may register, so of the clients that no person has allowed, only the newest are kept. */
export async function saveClient(store: Store, limits: Limits, { id, name, redirectUris }: Client): Promise<void> {
  const row = { name, redirectUris: JSON.stringify(redirectUris), registeredAt: Date.now() };
  await store.transaction(async (tx) => {
    await tx
      .insertInto("oauthClients")
      .values({ id, allowed: false, ...row })
      .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
      .execute();
    const newest = tx
      .selectFrom("oauthClients")
      .select("id")
      .where("allowed", "=", false)
      .orderBy("registeredAt", "desc")
      .limit(Math.ceil(limits.unusedClients));
    await tx.deleteFrom("oauthClients").where("allowed", "=", false).where("id", "not in", newest).execute();
  });
}

/** Registers a client (RFC 7591). */
export async function registerClient(store: Store, limits: Limits, metadata: unknown): Promise<Client> {
  const { client_name: chosenName, redirect_uris: redirectUris } = parseMetadata(metadataSchema, metadata);
  const name = chosenName || UNNAMED;
  const client = { id: `client_${digestOf([name, redirectUris]).slice(0, 32)}`, name, redirectUris, publisher: null };
  await saveClient(store, limits, client);
  return client;
}

/** Marks a client as allowed by a person, so that newer registrations never evict it. */
export async function markClientAllowed(tx: Db, id: string): Promise<void> {
  await tx.updateTable("oauthClients").set({ allowed: true }).where("id", "=", id).execute();
}

export const findSavedClient = (db: Db, id: string) =>
  db.selectFrom("oauthClients").selectAll().where("id", "=", id).executeTakeFirst();

/** Returns a client that registered itself. Throws `invalid_client` for an unknown id. */
export async function getRegisteredClient(db: Db, id: string): Promise<Client> {
  const client = await findSavedClient(db, id);
  if (client) return { ...client, publisher: null };
  const message = "This client is not registered here. Remove Countersign from it, and add the address again.";
  throw oauthRefusal("invalid_client", message);
}
