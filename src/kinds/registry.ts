// Lists every kind of connection. A new kind is a folder beside this file, and a name in `CUSTOM` or `BUILT_IN`.

import { z } from "zod";
import { mapValues } from "../platform/json.ts";
import type { Globals } from "../sandbox/protocol.ts";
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

const CUSTOM = { api, postgres, mcp, knowledge };
const BUILT_IN = { sevdesk, gmail, googleads, images };

export type BuiltIn = keyof typeof BUILT_IN;
export type Kind = keyof typeof CUSTOM | BuiltIn;

/** The built-in integrations, by provider. A provider's name is also its kind, and its namespace in code. */
export const integrations: Record<BuiltIn, Integration> = BUILT_IN;
export const connectors: Record<Kind, Connector> = { ...CUSTOM, ...mapValues(integrations, connectorForIntegration) };

export const isBuiltIn = (name = ""): name is BuiltIn => Object.hasOwn(BUILT_IN, name);
export const BUILT_INS = Object.keys(BUILT_IN).filter(isBuiltIn);
export const kindSchema = z.enum(Object.keys(connectors).filter((name): name is Kind => name in connectors));

export const NAMESPACES = Object.values(connectors).map(({ namespace }) => namespace);

/** The global names in sandboxed code. */
export const GLOBALS: Globals = {
  names: [...NAMESPACES.map(({ name }) => name), "functions", "organizations"],
  builtIns: BUILT_INS,
};

/** Returns the connector for a connection's kind. */
export const connectorOf = ({ kind }: { kind: Kind }): Connector => connectors[kind];
