import type { Connector, Outcome, Target } from "../connector.ts";
import type { SqlRequest } from "../requests.ts";
import { readAddress } from "./address.ts";
import { prepare, type SqlCall } from "./prepare.ts";

let loading: Promise<typeof import("./driver.ts")> | undefined;

function driver() {
  loading ??= import("./driver.ts");
  return loading;
}

export const postgres: Connector<SqlCall, SqlRequest> = {
  credentialTypes: ["basic"],
  readAddress,
  discover: async (target, source) => (await driver()).discover(target, source),
  author: async (name, fields, { target }) => (await driver()).author(name, fields, target),
  prepare,
  send: async (request, target, effect) => (await driver()).send(request, target, effect),
  proveAndRollBack: async (request, target, effect) => (await driver()).prove(request, target, effect),
  close: async () => (await loading)?.closePools(),
};

/** The database's tables and views, for the schema browser. */
export const browse = async (target: Target): Promise<Outcome> => (await driver()).browse(target);
