import type { Connector } from "../connector.ts";
import type { SqlRequest } from "../requests.ts";
import { readAddress } from "./address.ts";
import { prepare, type SqlCall } from "./prepare.ts";
import { readStatement } from "./statement.ts";
import { tlsModes } from "./tls-mode.ts";

let loading: Promise<typeof import("./driver.ts")> | undefined;

/** Loads the `pg` package on first use, so that a server without databases starts faster. */
function driver() {
  loading ??= import("./driver.ts");
  return loading;
}

/** The connector for PostgreSQL databases. */
export const postgres: Connector<SqlCall, SqlRequest> = {
  namespace: {
    name: "db",
    manual:
      "Postgres statements. An input has each :name parameter, and the output is a list of rows. Exact numbers are strings.",
  },
  credentialTypes: ["basic"],
  signsInAsRole: true,
  hasExactOutputs: true,
  authorAsksSystem: true,
  tlsModes,
  queryConsole: { listTables: async (target) => (await driver()).browse(target) },
  readAddress,
  discover: async (target, source) => (await driver()).discover(target, source),
  author: async (name, fields, { target }) => (await driver()).author(name, fields, target),
  checkAuthored: (_name, { sql = "" }) => readStatement(String(sql)),
  prepare,
  send: async (request, target, effect) => (await driver()).send(request, target, effect),
  proveAndRollBack: async (request, target, effect) => (await driver()).prove(request, target, effect),
  close: async () => (await loading)?.closePools(),
};
