import type { Connection } from "../api.ts";
import { apiScreens } from "./api/screens.ts";
import { builtInScreens } from "./built-in/screens.ts";
import { knowledgeScreens } from "./knowledge/screens.ts";
import { mcpScreens } from "./mcp/screens.ts";
import { postgresScreens } from "./postgres/screens.ts";
import type { KindScreens } from "./screens.ts";

export const kinds: Record<Connection["kind"], KindScreens> = {
  api: apiScreens,
  postgres: postgresScreens,
  mcp: mcpScreens,
  knowledge: knowledgeScreens,
  sevdesk: builtInScreens("sevDesk"),
  gmail: builtInScreens("Gmail", true),
  googleads: builtInScreens("Google Ads", true),
  images: builtInScreens("Images"),
};
