import type { Pool } from "../sandbox/pool.ts";
import type { WriteServices } from "../writes/index.ts";

/** A run needs the gate's services, and the sandbox's worker threads. */
export interface RunServices extends WriteServices {
  workers: Pool;
}
