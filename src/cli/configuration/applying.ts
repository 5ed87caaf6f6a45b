import type { Export } from "../../actions/configuration/schema.ts";
import type { Report } from "./report.ts";
import type { Server } from "./server.ts";

/** One run of `apply`. */
export interface Applying {
  server: Server;
  report: Report;
  /** The organization before anything was changed. */
  before: Export;
  /** The connections, functions and scripts that cannot be made yet, as references begin with or are. */
  missing: Set<string>;
}
