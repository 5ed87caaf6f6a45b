import type { Environment } from "../../catalog/endpoints.ts";
import type { Operation } from "../../catalog/operations.ts";
import type { Actor } from "../../identity/principal.ts";
import type { Outcome, Success } from "../../kinds/target.ts";
import type { Jobs } from "../../platform/jobs/jobs.ts";
import type { JsonObject } from "../../platform/json.ts";
import type { Limits } from "../../platform/limits.ts";
import type { Secrets } from "../../platform/secrets.ts";
import type { Store } from "../../platform/store/store.ts";

/** One call and its outcome. */
export interface Observation {
  orgId: string;
  operation: Operation;
  caller: { actor: Actor; environment?: Environment | undefined };
  /** From the table in access/purposes.ts. */
  rules: { isRealWork: boolean; establishesFields: boolean; isProof: boolean; marksTested: boolean };
  input: JsonObject;
  outcome: Outcome;
  /** Whether the response is too large to stay in memory until samples are next stored. */
  isLarge?: boolean;
}

export interface WatchServices {
  store: Store;
  secrets: Secrets;
  limits: Limits;
  jobs: Jobs;
}

/** The value that shapes are learned from. If redaction altered the output, this has the shape that the system gave it. */
export const outputForShapes = ({ output, shapedLike = output }: Success): unknown => shapedLike;
