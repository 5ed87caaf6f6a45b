import { createRequire } from "node:module";
import { dirname } from "node:path";

const require = createRequire(import.meta.url);

export const packageRoot = dirname(require.resolve("countersign/package.json"));

export const version: string = require("countersign/package.json").version;
