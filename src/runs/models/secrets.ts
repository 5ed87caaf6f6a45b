import type { Snapshot } from "../../catalog/snapshot.ts";
import type { ModelSetting } from "../../platform/models/setting.ts";
import { openLogin } from "../../upstream/target.ts";
import type { RunServices } from "../services.ts";

/** Every secret that an organization keeps here, so that one can be recognized wherever it turns up. */
export const secretsKeptIn = (
  services: RunServices,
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
