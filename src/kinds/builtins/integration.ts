// What an integration is made of. docs/writing-integrations.md walks through one.
import type { z } from "zod";
import type { JsonObject } from "../../platform/json.ts";
import type { Destination } from "../connector.ts";
import type { PlainCredential } from "../credential.ts";
import type { Context, Method } from "./method.ts";
import type { Answer } from "./provider.ts";
import type { Route } from "./routes.ts";

export interface Fault {
  /** Whether it is known that the provider did nothing. */
  certain: boolean;
  /** `wrong_credential` makes the connection need a sign-in. */
  cause?: string;
  /** In our own words. It is logged, so it holds nothing of the provider's data. */
  advice?: string;
}

export interface Integration {
  title: string;
  summary: string;
  /** What `guide` tells an agent. */
  manual: string;
  address: string;
  /** What comes before a request's path, where that is more than the connection's address. */
  baseOf?(destination: Destination): string;
  /** Whether this address is the provider's, which ties a custom connection to it. */
  isAt(url: URL): boolean;
  /** Where to get the key, or what the OAuth client needs. */
  credentialHelp: string;
  oauth?: { authorizationUrl: string; tokenUrl: string; scope: string; parameters?: Record<string, string> };
  /** How a key is sent, unless as a bearer token. */
  signWith?(token: string): PlainCredential;
  /** Not secret. A field without a default must be given. */
  settings: z.ZodObject;
  headers?(settings: JsonObject): Record<string, string>;
  /** The call that proves a connection. It gives the account reached, in words. */
  account(context: Context<JsonObject>): Promise<string>;
  /** Where it finds none, any status but 2xx is a fault, and a 4xx is certain. */
  faultOf?(answer: Answer): Fault | undefined;
  methods: Record<string, Method>;
  /** The first that fits counts. */
  routes: Route[];
}
