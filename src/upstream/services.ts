import type { AppendEntry } from "../log/shared-commit.ts";
import type { Budget } from "../platform/budget.ts";
import type { Outbound } from "../platform/egress/egress.ts";
import type { Limits } from "../platform/limits.ts";
import type { Secrets } from "../platform/secrets.ts";
import type { Store } from "../platform/store/store.ts";

/** The services needed to reach a system. */
export interface UpstreamServices {
  store: Store;
  secrets: Secrets;
  outbound: Outbound;
  /** Resolves once the entry is committed. */
  log: AppendEntry;
  limits: Limits;
  budget: Budget;
  publicUrl: string;
}
