// Clients whose id is the address of a metadata document. Publishers' firewalls block some servers, often only at times,
// so the last good copy serves while the document cannot be fetched. A withdrawn or invalid document removes the copy.
import { z } from "zod";
import type { Outbound } from "../../platform/egress/egress.ts";
import { CountersignError } from "../../platform/errors.ts";
import type { JsonObject } from "../../platform/json.ts";
import { type Limits, secondsFromNow } from "../../platform/limits.ts";
import { fetchThroughEgress, requireJson } from "../../platform/oauth/http.ts";
import type { Store } from "../../platform/store/store.ts";
import { type Client, findSavedClient, metadataSchema, parseMetadata, saveClient, UNNAMED } from "./clients.ts";
import { oauthRefusal } from "./refusal.ts";

export interface ClientDocumentServices {
  store: Store;
  outbound: Outbound;
  limits: Limits;
  /** When this is off, we tell clients that we read no documents, and they register instead. */
  clientDocuments: "on" | "off";
}

const documentSchema = metadataSchema.extend({
  client_id: z.string(),
  token_endpoint_auth_method: z.string().default("none"),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

const WITHDRAWN = [404, 410];
/** How long a person waits for the publisher when there is a copy to go on with. */
const SECONDS_WITH_COPY = 3;

/** Returns the document, or the error that kept it from being read. Throws if the publisher has withdrawn it. */
async function fetchClientDocument({ outbound, limits }: ClientDocumentServices, id: string, seconds: number) {
  const network = { egress: outbound.via({ tls: null, proxy: null }), limits };
  const what = `The client's metadata document at ${id}`;
  const asFailure = (error: unknown) => (error instanceof CountersignError ? error : Promise.reject(error));
  const response = await fetchThroughEgress(network, id, { deadline: secondsFromNow(seconds) }).catch(asFailure);
  if (response instanceof CountersignError) return response;
  if (WITHDRAWN.includes(response.status))
    throw oauthRefusal("invalid_client", `${what} does not exist: the server answered ${response.status}.`);
  return requireJson(response, limits, what).catch(asFailure);
}

function readClientDocument(json: JsonObject, url: URL): Client {
  const document = parseMetadata(documentSchema, json);
  if (document.client_id !== url.href)
    throw oauthRefusal("invalid_client", "The client's metadata document names another client_id than its address.");
  if (![document.token_endpoint_auth_method, ...document.token_endpoint_auth_methods_supported].includes("none"))
    throw oauthRefusal("invalid_client", "Only public clients can sign in. Give this one a member token instead.");
  const { client_name: name, redirect_uris: redirectUris } = document;
  return { id: url.href, name: name || UNNAMED, redirectUris, publisher: url.host };
}

/** The id is a primary key, and PostgreSQL cannot index a much longer one. */
const MAX_ID_LENGTH = 2000;

/** Returns the client that the document at `id` describes. */
export async function getPublishedClient(services: ClientDocumentServices, id: string): Promise<Client> {
  const { store, limits, clientDocuments } = services;
  if (clientDocuments === "off") {
    const message =
      "This server reads no client metadata documents. Remove Countersign from the client and add the address again, so that the client registers.";
    throw oauthRefusal("invalid_client", message);
  }
  const url = id.length <= MAX_ID_LENGTH ? URL.parse(id) : null;
  if (url?.protocol !== "https:" || url.pathname === "/" || id !== url.origin + url.pathname + url.search)
    throw oauthRefusal("invalid_client", "A client's address must start with https:// and have a plain path.");

  const saved = await findSavedClient(store.db, id);
  const ageSeconds = (Date.now() - (saved?.registeredAt ?? 0)) / 1000;
  const copy = saved && ageSeconds < limits.clientDocumentKeepSeconds && { ...saved, publisher: url.host };
  if (copy && ageSeconds < limits.clientDocumentFreshSeconds) return copy;

  const fetched = await fetchClientDocument(services, id, copy ? SECONDS_WITH_COPY : limits.upstreamSeconds)
    .then((json) => (json instanceof CountersignError ? json : readClientDocument(json, url)))
    .catch(async (error) => {
      await store.db.deleteFrom("oauthClients").where("id", "=", id).execute();
      throw error;
    });
  if (!(fetched instanceof CountersignError)) {
    await saveClient(store, limits, fetched);
    return fetched;
  }
  if (copy) return copy;
  const advice =
    "If this keeps happening, whoever runs Countersign can set --client-documents off, so that clients register.";
  throw new CountersignError(fetched.code, `${fetched.message} ${advice}`, fetched.data);
}
