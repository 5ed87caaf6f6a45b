// Every kind of connection.
import { z } from "zod";
import { api } from "../connectors/api/connector.ts";
import type { Connector } from "../connectors/connector.ts";
import { knowledge } from "../connectors/knowledge/connector.ts";
import { mcp } from "../connectors/mcp/connector.ts";
import { postgres } from "../connectors/postgres/connector.ts";
import { BUILT_INS, type BuiltIn } from "../sandbox/protocol.ts";
import { connectorOf } from "./connector.ts";
import { gmail } from "./gmail/gmail.ts";
import { googleads } from "./googleads/googleads.ts";
import { images } from "./images/images.ts";
import type { Integration } from "./integration.ts";
import { sevdesk } from "./sevdesk/sevdesk.ts";

export const kindSchema = z.enum(["api", "postgres", "mcp", "knowledge", ...BUILT_INS]);
export type Kind = z.infer<typeof kindSchema>;

export const integrations: Record<BuiltIn, Integration> = { sevdesk, gmail, googleads, images };

export const connectors: Record<Kind, Connector> = {
  api,
  postgres,
  mcp,
  knowledge,
  sevdesk: connectorOf(sevdesk),
  gmail: connectorOf(gmail),
  googleads: connectorOf(googleads),
  images: connectorOf(images),
};
