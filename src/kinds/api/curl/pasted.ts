// Reads the curl commands that a person pasted. A command's secret is used only for the command's own origin.

import { slotOf } from "../../credential.ts";
import { curlToOperation } from "./operation.ts";
import { parseCurl, refuse } from "./request.ts";
import { takeSecrets } from "./secrets.ts";
import { findCommands } from "./words.ts";

/** Parses every command in the text, and throws if there is none. */
function readCommands(pasted: string) {
  const [first, ...more] = findCommands(pasted).map(({ words }) => parseCurl(words));
  if (!first) throw refuse("must be a curl command, such as curl https://api.example.com/invoices");
  return [first, ...more] as const;
}

/** A connection that could make a command's request. `basePath` comes from its description. */
type Api = { name: string; address: string; basePath: string };

/** Returns the start of the URL's path that the connection supplies, or undefined if the URL is outside the connection. */
function findBasePath({ address, basePath }: Api, url: URL): string | undefined {
  const own = new URL(address);
  const base = own.pathname.replace(/\/$/, "") || basePath;
  return own.origin === url.origin && `${url.pathname}/`.startsWith(`${base}/`) ? base : undefined;
}

/** Turns one command into an operation of the first connection that reaches its URL, or of the `required` one. */
export function curlAsOperation(pasted: string, apis: Api[], required: string | undefined) {
  const [request, second] = readCommands(pasted);
  if (second) throw refuse("holds several commands. Paste one at a time");
  const { url } = request;
  const api = apis.find((each) => findBasePath(each, url) !== undefined);
  if (required && !api)
    throw refuse(
      `is for ${url.origin}, at an address outside ${required}. Paste it under Connections, for a new connection`,
    );
  const { credential, hasSecret } = takeSecrets(request);
  return {
    ...curlToOperation(request, (api && findBasePath(api, url)) ?? ""),
    origin: url.origin,
    connection: api?.name ?? null,
    credential: credential ? slotOf(credential) : null,
    hasSecret,
  };
}

/** Returns the credential of the first command that has a secret and goes to this address's origin. */
export function curlAsCredential(pasted: string, address: string) {
  const found = readCommands(pasted)
    .filter(({ url }) => url.origin === URL.parse(address)?.origin)
    .map(takeSecrets)
    .find(({ hasSecret }) => hasSecret);
  if (!found) throw refuse(`has no secret for ${address}, and one for another origin is not used`);
  return found.credential;
}
