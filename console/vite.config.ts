import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { minifyContractRouter } from "@orpc/contract";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";
import { routes } from "../src/builder/routes.ts";

/** Writes a gzipped copy of each script and style sheet, which the server sends to browsers that accept gzip. */
const precompressed: Plugin = {
  name: "precompressed",
  writeBundle({ dir = "" }, bundle) {
    for (const path of Object.keys(bundle)
      .filter((name) => /\.(js|css)$/.test(name))
      .map((name) => join(dir, name)))
      writeFileSync(`${path}.gz`, gzipSync(readFileSync(path)));
  },
};

export default defineConfig({
  plugins: [react(), tailwind(), precompressed],
  // Only each action's method and path reach the browser.
  define: { API_ROUTES: JSON.stringify(minifyContractRouter(routes)) },
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    license: { fileName: "LICENSES.md" },
    chunkSizeWarningLimit: 800,
  },
});
