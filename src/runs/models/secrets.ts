import type { Snapshot } from "../../catalog/snapshot.ts";
import type { Gate } from "../../gate/gate.ts";
import { openEndpoint } from "../../gate/target.ts";
import type { ModelSetting } from "../../platform/models/setting.ts";

/** Every secret that an organization keeps here, so that one can be recognized wherever it turns up. */
export const secretsKeptIn = (gate: Gate, { connectionsById }: Snapshot, { key }: ModelSetting): string[] => [
  ...(key ? [key] : []),
  ...[...connectionsById.values()]
    .flatMap(({ live, test }) => (test ? [live, test] : [live]))
    .flatMap((endpoint) => openEndpoint(gate, endpoint).secrets),
];
