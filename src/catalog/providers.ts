// Recognizes a custom connection that leads to a provider with a built-in, and applies the built-in's knowledge of that
// provider's routes.

import type { Integration } from "../kinds/builtins/integration.ts";
import { matchRoute, type Route } from "../kinds/builtins/routes.ts";
import { BUILT_INS, type BuiltIn, connectorOf, integrations } from "../kinds/registry.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Connection } from "./connections.ts";
import type { Operation } from "./operations.ts";

const ties = new WeakMap<Connection, BuiltIn | null>();

function providerAt({ address }: { address: string }): BuiltIn | undefined {
  const url = new URL(address.replace(/\.+(?=(:\d+)?(\/|$))/, ""));
  return BUILT_INS.find((name) => integrations[name].isAt(url));
}

/**
 * Returns the built-in to which a custom connection is tied: by its host, which no setting overrides, or else by its
 * `provider` setting.
 */
export function findTiedProvider(connection: Connection): BuiltIn | null {
  const known = ties.get(connection);
  if (known !== undefined) return known;
  const { provider, live, test } = connection;
  // Live is checked first, so that a Test address at another provider cannot switch off Live's route rule.
  const find = () => providerAt(live) ?? BUILT_INS.find((name) => name === provider) ?? (test && providerAt(test));
  const tie = (connectorOf(connection).mayReachProvider && find()) || null;
  ties.set(connection, tie);
  return tie;
}

/**
 * Whether an operation is a built-in's general request. Equivalent to `classPerCall`, without loading the definition.
 */
export const isGeneralRequest = (connection: Pick<Connection, "kind">, { name }: Pick<Operation, "name">): boolean =>
  connectorOf(connection).integration?.methods[name]?.classOf !== undefined;

/** Returns whether one of the provider's routes writes, and whether it counts as money. */
export function classifyRoute({ methods }: Integration, route: Route): { writes: boolean; money: boolean } {
  if (route.method === undefined) return { writes: true, money: route.leftToPerson === undefined };
  const own = route.class ? route : methods[route.method];
  return { writes: own?.class !== "read", money: own?.money ?? false };
}

type Marked = Pick<Operation, "class" | "money" | "notMoney" | "route">;

/**
 * Returns the operation with the class and money mark that its provider implies. A GET that the built-in knows to write
 * becomes a write, and an MCP server's writes count as money until a person says otherwise.
 */
export function withProviderMarks<Some extends Marked>(connection: Connection | undefined, operation: Some): Some {
  const tie = connection && findTiedProvider(connection);
  if (!tie) return operation;
  if (!connectorOf(connection).asHttp)
    return operation.class === "read" || operation.notMoney ? operation : { ...operation, class: "high", money: true };
  const [method = "", path = ""] = operation.route.split(" ");
  const route =
    operation.class === "read" && matchRoute(integrations[tie].routes, { method, url: `x://provider${path}` });
  return route && classifyRoute(integrations[tie], route).writes ? { ...operation, class: "high" } : operation;
}

/** Whether a URL belongs to a different provider on the same host, as happens with Google's APIs. */
export const isOtherProvider = (connection: Connection, provider: BuiltIn, url: URL): boolean =>
  connection.provider !== provider &&
  integrations[provider].isAt(new URL("/", url)) &&
  !integrations[provider].isAt(url);

export const leftToPersonError = (provider: BuiltIn, advice: string) =>
  new CountersignError("left_to_person", `This step is left to a person. ${advice}`, { provider });
