import { z } from "zod";
import { api } from "./api/connector.ts";
import type { Connector } from "./connector.ts";
import { knowledge } from "./knowledge/connector.ts";
import { mcp } from "./mcp/connector.ts";

export const kindSchema = z.enum(["api", "mcp", "knowledge"]);
export type Kind = z.infer<typeof kindSchema>;

export const connectors: Record<Kind, Connector> = { api, mcp, knowledge };
