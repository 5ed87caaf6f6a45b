import type { Connection } from "../api.ts";
import { keysOf } from "../ui/words.ts";
import { apiScreens } from "./api/screens.ts";
import { builtInScreens } from "./built-in/screens.ts";
import { knowledgeScreens } from "./knowledge/screens.ts";
import { mcpScreens } from "./mcp/screens.ts";
import { postgresScreens } from "./postgres/screens.ts";
import type { KindScreens } from "./screens.ts";

/** Every kind of connection. The compiler requires an entry for each kind that the server has. */
export const kinds: Record<Connection["kind"], KindScreens> = {
  api: apiScreens,
  postgres: postgresScreens,
  mcp: mcpScreens,
  knowledge: knowledgeScreens,
  sevdesk: builtInScreens("sevDesk"),
  gmail: builtInScreens("Gmail", { usesSignIn: true }),
  googleads: builtInScreens("Google Ads", { usesSignIn: true }),
  images: builtInScreens("Images"),
};

/** The kinds that the New connection page offers. */
export const customKinds = keysOf(kinds).filter((kind) => !kinds[kind].builtIn);

/** The kind that the New connection page starts with. */
export const DEFAULT_KIND = "api";

/** The kinds that are connected under Integrations. */
export const builtInKinds = keysOf(kinds).filter((kind) => kinds[kind].builtIn);
