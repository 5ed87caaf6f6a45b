import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const require = createRequire(import.meta.url);

/** The folder of Countersign's package.json, in a checkout or in an install. */
export const packageRoot = dirname(require.resolve("countersign/package.json"));

export const version: string = require("countersign/package.json").version;

/**
 * Returns the path of a folder's worker thread script: `worker.ts` when running from source, or else the built file.
 */
export const workerPath = (folder: string): string =>
  import.meta.url.endsWith(".ts")
    ? join(packageRoot, "src", folder, "worker.ts")
    : join(packageRoot, "dist/server", folder, "worker.js");
