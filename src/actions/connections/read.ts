import { listConnections } from "../../catalog/connections.ts";
import { pageOf } from "../../platform/store/page.ts";
import { orgAction } from "../action.ts";
import { inConnection, inOrg, listOf, paging } from "../schemas.ts";
import { connectionSchema, connectionViewer, viewConnection } from "./view.ts";

export const list = orgAction({
  method: "GET",
  path: "/connections",
  summary: "List connections",
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inOrg.extend(paging))
  .output(listOf(connectionSchema))
  .handler(async ({ context: { services, org }, input }) => {
    const view = await connectionViewer(services.store.db, org.id);
    return pageOf((await listConnections(services.store.db, org.id)).map(view), input, ({ name }) => name);
  });

export const get = orgAction({
  method: "GET",
  path: "/connections/{connection}",
  summary: "Show a connection",
  ability: "inspect",
  tokens: ["use", "admin"],
})
  .input(inConnection)
  .output(connectionSchema)
  .handler(({ context: { services, org }, input }) => viewConnection(services.store.db, org.id, input.connection));
