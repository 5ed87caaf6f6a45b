import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

export const packageRoot = dirname(require.resolve("countersign/package.json"));

export const version: string = require("countersign/package.json").version;

/** The `worker.ts` of a folder of `src`, for a thread to run: its source where sources run directly, and else its build. */
export const workerIn = (folder: string): string =>
  import.meta.url.endsWith(".ts")
    ? join(packageRoot, "src", folder, "worker.ts")
    : join(packageRoot, "dist/server", folder, "worker.js");
