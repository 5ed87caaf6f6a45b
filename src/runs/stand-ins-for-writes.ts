// A test sends no write, so something else must stand in for a write's output.
import type { PreparedWrite } from "../gate/index.ts";
import { CountersignError } from "../platform/errors.ts";
import type { Execution } from "./execution.ts";

/**
 * Returns the output that a test uses for a write that it has only prepared. `stage` is the name of the script's stage
 * that made the write, if a binding asks.
 */
export async function standInForWrite(_execution: Execution, write: PreparedWrite, _stage?: string): Promise<unknown> {
  throw new CountersignError("invalid_input", `This test needs an output for ${write.operation}, and has none.`);
}
