// Offers an Admin what a sign-in said about the account: the address of its API, or its id. An offer changes nothing
// by itself. It is the edit that would put the value to use, and it is made like any other edit.

import { z } from "zod";
import type { Endpoint } from "../catalog/endpoints.ts";
import type { Connector } from "../kinds/connector.ts";
import { type FixedParameter, fixedParameterSchema } from "../kinds/settings.ts";
import type { Db } from "../platform/store/store.ts";
import { listSignInDetails, plainName, type SignInDetail } from "../upstream/index.ts";

export const signInOfferSchema = z.object({
  name: z.string().describe("The provider's name for the value, such as instance_url or realmId"),
  value: z.string(),
  edit: z
    .union([z.object({ address: z.string() }), z.object({ fixedParameters: z.array(fixedParameterSchema) })])
    .nullable()
    .describe("The edit of this environment that uses the value. Null if it is in use."),
});
type Offer = z.infer<typeof signInOfferSchema>;

/** Only an API can use a detail. A built-in knows its addresses, and an MCP server's tokens are for it alone. */
const takesOffers = ({ takesFixedParameters }: Connector) => Boolean(takesFixedParameters);

/** Whether the sign-in server itself named this address's origin as the place to use its tokens. */
export const isNamedBySignIn = (connector: Connector, details: SignInDetail[], address: string): boolean =>
  takesOffers(connector) &&
  details.some(({ is, value }) => is === "address" && new URL(value).origin === new URL(address).origin);

/** A provider usually names only an origin, so the present base path, such as /services/data/v62.0, is kept. */
function addressEdit(value: string, { address }: Endpoint): Offer["edit"] {
  if (`${address}/`.startsWith(`${value}/`)) return null;
  const { origin } = new URL(value);
  return { address: value === origin ? origin + address.slice(new URL(address).origin.length) : value };
}

/** Descriptions of QuickBooks call the realm's id the company's id. */
const meaningOf = (name: string) => plainName(name).replace(/^realmid$/, "companyid");

/**
 * Fixes each path parameter that means the same as the id, whether a route has it or it is fixed already, so that none
 * keeps an earlier account's id. If there is none yet, the provider's name is used.
 */
function idEdit({ name, value }: SignInDetail, endpoint: Endpoint, routes: string[]): Offer["edit"] {
  const { address, fixedParameters } = endpoint;
  if (address.split("/").includes(value)) return null;
  const inRoutes = routes.flatMap((route) => route.match(/(?<=\{)[^{}]+(?=\})/g) ?? []);
  const fixedNames = fixedParameters.filter((fixed) => fixed.in === "path").map((fixed) => fixed.name);
  const matching = [...new Set([...inRoutes, ...fixedNames])].filter((each) => meaningOf(each) === meaningOf(name));
  if (matching.length === 0 && fixedParameters.some((fixed) => fixed.value === value)) return null;
  const names = matching.length > 0 ? matching : [name];
  const isReplaced = (fixed: FixedParameter) => fixed.in === "path" && names.includes(fixed.name);
  if (fixedParameters.filter((fixed) => isReplaced(fixed) && fixed.value === value).length >= names.length) return null;
  const added = names.map((each): FixedParameter => ({ in: "path", name: each, value }));
  return { fixedParameters: [...fixedParameters.filter((fixed) => !isReplaced(fixed)), ...added] };
}

async function routesByConnection(db: Db, connectionIds: string[]) {
  const query = db.selectFrom("operations").select(["connectionId", "route"]).orderBy("route");
  const rows = connectionIds.length > 0 ? await query.where("connectionId", "in", connectionIds).execute() : [];
  return Map.groupBy(rows, ({ connectionId }) => connectionId);
}

/** Loads an organization's sign-in details once, and returns a function that lists an endpoint's offers. */
export async function offerLister(db: Db, orgId: string) {
  const signIns = await listSignInDetails(db, orgId);
  const withIds = signIns.filter(({ details }) => details?.some(({ is }) => is === "id"));
  const operations = await routesByConnection(
    db,
    withIds.map(({ connectionId }) => connectionId),
  );
  return (connector: Connector, endpoint: Endpoint): Offer[] => {
    const details =
      (takesOffers(connector) && signIns.find(({ endpointId }) => endpointId === endpoint.id)?.details) || [];
    const routes = operations.get(endpoint.connectionId)?.map(({ route }) => route) ?? [];
    return details.map((detail) => ({
      name: detail.name,
      value: detail.value,
      edit: detail.is === "address" ? addressEdit(detail.value, endpoint) : idEdit(detail, endpoint, routes),
    }));
  };
}
