import type { Snapshot } from "../../catalog/snapshot.ts";
import type { ModelSetting } from "../../platform/models/setting.ts";
import { openLogin } from "../../upstream/index.ts";
import type { RunServices } from "../services.ts";

/** Lists the organization's connection secrets and its model key, so that they can be redacted wherever they appear. */
export const listStoredSecrets = (
  services: Pick<RunServices, "secrets" | "outbound">,
  { connectionsById }: Snapshot,
  { key }: ModelSetting,
): string[] => [
  ...(key ? [key] : []),
  ...[...connectionsById.values()]
    .flatMap((connection) =>
      [connection.live, connection.test ?? []].flat().map((endpoint) => ({ connection, endpoint })),
    )
    .flatMap((each) => openLogin(services, { ...each, login: each.endpoint.login }).allSecrets),
];
