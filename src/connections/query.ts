// The Query console, in which an Admin browses a database and runs read-only statements without saving them.

import { whyAccountIsUnconfirmed } from "../access/index.ts";
import { getConnection } from "../catalog/connections.ts";
import type { EndpointName } from "../catalog/endpoints.ts";
import { resolveFor } from "../catalog/resolve.ts";
import type { Principal } from "../identity/principal.ts";
import { connectorOf } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { createMeter } from "../platform/meter.ts";
import { ownRead, type UpstreamServices } from "../upstream/index.ts";
import { checkInput } from "../validation/index.ts";
import { checkAccountIfDue } from "./account.ts";
import { defineQuery } from "./author.ts";

/** Opens a connection's Query console. Throws if its kind has none, or if its account check stops Live calls. */
export async function openConsole(services: UpstreamServices, principal: Principal, orgId: string, at: EndpointName) {
  const { connection: name, environment } = at;
  const connector = connectorOf(await getConnection(services.store.db, orgId, name));
  if (!connector.queryConsole)
    throw new CountersignError("invalid_input", `Only a Postgres connection takes SQL, and ${name} is not one.`);
  if (environment !== "test") await checkAccountIfDue(services, orgId, name);
  const connection = await getConnection(services.store.db, orgId, name);
  const refusal = whyAccountIsUnconfirmed(connection, environment);
  if (refusal) throw refusal;
  const caller = resolveFor(principal, connection, environment);
  const { listTables } = connector.queryConsole;
  return {
    listTables: () => ownRead(services, { ...caller, action: "browse", detail: { environment } }, listTables),
    define: (sql: string) => defineQuery(services, caller, sql),
    async run(sql: string, input: JsonObject) {
      const definition = await defineQuery(services, caller, sql);
      checkInput(definition.inputSchema, input);
      const request = connector.prepare(definition, input, caller.resolved.endpoint);
      const call = { ...caller, action: "query", detail: { sql, environment } };
      const account = services.budget.open();
      const meter = createMeter(account);
      return ownRead(services, call, (target) => connector.send(request, { ...target, meter }, "read")).finally(
        account.close,
      );
    },
  };
}
