// The parts of a built-in integration. docs/reference/writing-integrations.md walks through an example.
import type { z } from "zod";
import type { JsonObject } from "../../platform/json.ts";
import type { Context, Method } from "./method.ts";
import type { Provider } from "./provider.ts";
import type { Route } from "./routes.ts";

export interface Integration extends Provider {
  summary: string;
  /** The instructions that `guide` gives to an agent. */
  manual: string;
  address: string;
  /** Whether a URL belongs to this provider. A custom connection to such a URL is tied to the integration. */
  isAt(url: URL): boolean;
  /** Tells an admin where to get the key, or how to set up the OAuth client. */
  credentialHelp: string;
  oauth?: { authorizationUrl: string; tokenUrl: string; scope: string; parameters?: Record<string, string> };
  /** The connection's settings, which are not secret. A field without a default is required. */
  settings: z.ZodObject;
  /** Makes the call that proves a connection, and returns a description of the account that it reached. */
  account(context: Context<JsonObject>): Promise<string>;
  methods: Record<string, Method>;
  /** The provider's known routes. The first match wins. */
  routes: Route[];
}
