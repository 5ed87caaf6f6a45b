// Lists every kind of connection. A new kind is a folder beside this file, and an entry in `kindSchema` and `connectors`.
import { z } from "zod";
import { BUILT_INS, type BuiltIn } from "../sandbox/protocol.ts";
import { api } from "./api/connector.ts";
import { connectorForIntegration } from "./builtins/connector.ts";
import { gmail } from "./builtins/gmail/gmail.ts";
import { googleads } from "./builtins/googleads/googleads.ts";
import { images } from "./builtins/images/images.ts";
import type { Integration } from "./builtins/integration.ts";
import { sevdesk } from "./builtins/sevdesk/sevdesk.ts";
import type { Connector } from "./connector.ts";
import { knowledge } from "./knowledge/connector.ts";
import { mcp } from "./mcp/connector.ts";
import { postgres } from "./postgres/connector.ts";

export const kindSchema = z.enum(["api", "postgres", "mcp", "knowledge", ...BUILT_INS]);
export type Kind = z.infer<typeof kindSchema>;

/** The built-in integrations, by provider. */
export const integrations: Record<BuiltIn, Integration> = { sevdesk, gmail, googleads, images };

export const connectors: Record<Kind, Connector> = {
  api,
  postgres,
  mcp,
  knowledge,
  sevdesk: connectorForIntegration(sevdesk),
  gmail: connectorForIntegration(gmail),
  googleads: connectorForIntegration(googleads),
  images: connectorForIntegration(images),
};

/** Returns the connector for a connection's kind. */
export const connectorOf = ({ kind }: { kind: Kind }): Connector => connectors[kind];
