import type { KindScreens } from "../screens.ts";
import { AuthorForm } from "./author-form.tsx";
import { Discover } from "./discover.tsx";
import { PasteCurl } from "./paste-curl.tsx";

export const apiScreens: KindScreens = {
  label: "API",
  about: "An HTTP API, with or without an OpenAPI description",
  address: {
    placeholder: "https://finance.example.com",
    hint: "If the address has no path, Countersign uses the base path from the API's description.",
    overHttp: true,
  },
  credentialTypes: [
    "bearer",
    "basic",
    "header",
    "headers",
    "query",
    "oauth2_authorization_code",
    "oauth2_client_credentials",
    "none",
  ],
  Start: Discover,
  Shortcut: PasteCurl,
  AuthorForm,
  hasFixedParameters: true,
  hasSuccessCondition: true,
  canLeadToProvider: true,
};
