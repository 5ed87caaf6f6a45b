import type { Export } from "../../configuration/schema.ts";
import type { Report } from "./report.ts";
import type { Server } from "./server.ts";

/** The state of one run of `apply`. */
export interface Applying {
  server: Server;
  report: Report;
  /** The organization before anything was changed. */
  before: Export;
  /**
   * The connections, operations and resources that could not be created yet, by name. A resource that uses one must
   * wait.
   */
  missing: Set<string>;
}
