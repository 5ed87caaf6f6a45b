import { createContext, use } from "react";
import type { Me } from "../api.ts";

export type Ability = "inspect" | "call" | "decide" | "audit" | "configure";

export interface OrgView {
  org: string;
  me: Me;
  /**
   * Whether the person's role has this ability. It only decides what is shown: the server checks every request itself.
   */
  may(ability: Ability): boolean;
}

export const OrgContext = createContext<OrgView | undefined>(undefined);

export function useOrg(): OrgView {
  const view = use(OrgContext);
  if (!view) throw new Error("This screen is outside an organization.");
  return view;
}
