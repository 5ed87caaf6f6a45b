// Bundles the server with most of its libraries, because loading them as a thousand files would double its start time.
// A library that is imported on first use becomes a chunk of its own.
import { globSync } from "node:fs";
import { defineConfig } from "vite";
import manifest from "./package.json" with { type: "json" };

/**
 * These libraries load files that lie beside them, such as WebAssembly. They are the only `dependencies` in package.json.
 * Every other library is a devDependency, so an install does not download it a second time.
 */
const NOT_BUNDLED = Object.keys(manifest.dependencies);

const entries = ["cli/main.ts", ...globSync("**/worker.ts", { cwd: "src" })];

export default defineConfig({
  ssr: { noExternal: true, external: NOT_BUNDLED },
  build: {
    ssr: true,
    outDir: "dist/server",
    license: { fileName: "LICENSES.md" },
    rolldownOptions: { input: Object.fromEntries(entries.map((file) => [file.replace(/\.ts$/, ""), `src/${file}`])) },
  },
});
