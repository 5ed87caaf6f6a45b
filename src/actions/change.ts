import { actorOf, type Principal } from "../identity/principal.ts";
import { type ChangeWork, changeConfig } from "../writes/index.ts";
import type { Services } from "./services.ts";

/** The context that the handler of an organization's action receives. */
export interface OrgContext {
  services: Services;
  principal: Principal;
  org: { id: string; name: string };
}

/** Changes the organization's configuration as the caller of an action. See writes/change.ts. */
export const change = <Result>({ services, principal, org }: OrgContext, work: ChangeWork<Result>) =>
  changeConfig(services, actorOf(principal), org.id, work);
