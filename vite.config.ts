// Bundles the server with most of its libraries, because loading them as a thousand files would double its start time.
// A library that is imported on first use becomes a chunk of its own.
import { globSync, readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";
import manifest from "./package.json" with { type: "json" };

/**
 * These libraries load files that lie beside them, such as WebAssembly. They are the only `dependencies` in
 * package.json. Every other library is a devDependency, so an install does not download it a second time.
 */
const NOT_BUNDLED = Object.keys(manifest.dependencies);

/**
 * Vite gathers each bundled library's LICENSE file into LICENSES.md. These files hold licences that it does not find.
 */
const OTHER_LICENSES = ["libphonenumber-js/LICENSE.Apache", "pg-types/README.md", "pgpass/README.md"];

const otherLicenses: Plugin = {
  name: "other-licenses",
  generateBundle() {
    for (const file of OTHER_LICENSES)
      this.emitFile({ type: "asset", fileName: `licenses/${file}`, source: readFileSync(`node_modules/${file}`) });
  },
};

const entries = ["cli/main.ts", ...globSync("**/worker.ts", { cwd: "src" })];

export default defineConfig({
  plugins: [otherLicenses],
  ssr: { noExternal: true, external: NOT_BUNDLED },
  build: {
    ssr: true,
    outDir: "dist/server",
    license: { fileName: "LICENSES.md" },
    rolldownOptions: { input: Object.fromEntries(entries.map((file) => [file.replace(/\.ts$/, ""), `src/${file}`])) },
  },
});
