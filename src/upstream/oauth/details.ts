// Picks from a sign-in what the connection needs besides its tokens: the address of this customer's API, and the id of
// the account. These are stored in clear and shown, so only known names are taken, and no value that holds a secret.
import type { JsonObject } from "../../platform/json.ts";
import type { Redactor } from "../../platform/redaction.ts";

export interface SignInDetail {
  /** The provider's own name for the value, such as `instance_url` or `realmId`. */
  name: string;
  value: string;
  is: "address" | "id";
}

/** Makes `realmId`, `realm_id` and `realm-id` compare equal. */
export const plainName = (name: string): string => name.replace(/[_-]/g, "").toLowerCase();

/** Salesforce sends `instance_url`, Zoho and Pipedrive `api_domain`, and Gong `api_base_url_for_customer`. */
const ADDRESS_NAME =
  /^((rest)?instanceurl|api(domain|url|endpoint|accesspoint|baseurl(forcustomer)?)|(resourceserver)?baseur[il])$/;
const ID_NAME = /^(realm|company|tenant|org|organi[sz]ation|account|business|merchant|location|workspace|team|site)id$/;
const ID_VALUE = /^\w[\w.:-]{0,99}$/;
const MAX_ADDRESS_LENGTH = 500;
const MAX_DETAILS = 10;

/** The access token may be sent to this address later, so it needs https unless the token came without it. */
function readAddress(value: string, tokenUrl: string): string | undefined {
  const url = value.length <= MAX_ADDRESS_LENGTH ? URL.parse(value) : null;
  if (!url || !["https:", new URL(tokenUrl).protocol].includes(url.protocol)) return undefined;
  return url.href === url.origin + url.pathname ? url.href.replace(/\/+$/, "") : undefined;
}

function readDetail(name: string, value: string, tokenUrl: string | undefined): SignInDetail | undefined {
  if (ID_NAME.test(plainName(name))) return ID_VALUE.test(value) ? { name, value, is: "id" } : undefined;
  const address = tokenUrl && ADDRESS_NAME.test(plainName(name)) && readAddress(value, tokenUrl);
  return address ? { name, value: address, is: "address" } : undefined;
}

/**
 * Returns the details among these fields. Addresses are taken only from a token endpoint's own answer, for which
 * `tokenUrl` is given. The query of a callback has passed through a browser, where anyone could have added one.
 */
export function detailsIn(fields: JsonObject, redact: Redactor, tokenUrl?: string): SignInDetail[] {
  return Object.entries(fields)
    .filter(([, value]) => typeof value === "string" || Number.isSafeInteger(value))
    .flatMap(([name, value]) => readDetail(name, String(value), tokenUrl) ?? [])
    .filter(({ value }) => redact.text(value) === value)
    .slice(0, MAX_DETAILS);
}

/** A refresh often repeats only some of the details, so the others are kept. */
export const mergeDetails = (older: SignInDetail[], newer: SignInDetail[]): SignInDetail[] => [
  ...new Map([...older, ...newer].map((detail) => [plainName(detail.name), detail])).values(),
];
