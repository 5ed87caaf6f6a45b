import { z } from "zod";
import { api } from "./api/connector.ts";
import type { Connector } from "./connector.ts";
import { knowledge } from "./knowledge/connector.ts";
import { mcp } from "./mcp/connector.ts";
import { postgres } from "./postgres/connector.ts";

export const kindSchema = z.enum(["api", "postgres", "mcp", "knowledge"]);
export type Kind = z.infer<typeof kindSchema>;

export const connectors: Record<Kind, Connector> = { api, postgres, mcp, knowledge };
