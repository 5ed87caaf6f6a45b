import { z } from "zod";
import { discover } from "./api/discover.ts";
import { prepare } from "./api/prepare.ts";
import { send } from "./api/send.ts";
import type { Connector } from "./connector.ts";

export const kindSchema = z.enum(["api"]);
export type Kind = z.infer<typeof kindSchema>;

export const connectors: Record<Kind, Connector> = {
  api: { discover, prepare, send },
};
