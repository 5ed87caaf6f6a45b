import type { Connection } from "../catalog/connections.ts";
import type { DescriptionSource, Listing } from "../connectors/connector.ts";
import { connectors } from "../connectors/registry.ts";
import type { Actor } from "../identity/principal.ts";
import { CountersignError } from "../platform/errors.ts";
import type { JsonObject } from "../platform/json.ts";
import { type Gate, targetOf } from "./gate.ts";
import { connectionIsOn } from "./questions.ts";

/** Asks a system what it offers. That is a call too: a disabled connection refuses it, and it is logged. */
export async function fetchListing(
  gate: Gate,
  actor: Actor,
  connection: Connection,
  source: DescriptionSource,
): Promise<Listing> {
  const started = performance.now();
  const refusal = connectionIsOn(connection);
  const log = (outcome: string, detail: JsonObject) =>
    gate.log({
      orgId: connection.orgId,
      kind: "call",
      action: "discover",
      actor,
      subject: connection.name,
      outcome,
      detail,
      answers: { enabled: refusal ? "no" : "yes", offered: "skipped", approved: refusal ? null : "not_required" },
      durationMs: performance.now() - started,
    });
  try {
    if (refusal) throw refusal;
    const listing = await connectors[connection.kind].discover(targetOf(gate, connection), {
      ...source,
      lastUrl: connection.discovery?.url,
    });
    await log("succeeded", { url: listing.url });
    return listing;
  } catch (error) {
    if (error instanceof CountersignError)
      await log(refusal ? "refused" : "failed", { code: error.code, message: error.message });
    throw error;
  }
}
