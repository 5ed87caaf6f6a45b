// Bundles the server with most of its libraries: loading them as a thousand files takes over half of a start.
import { globSync } from "node:fs";
import { defineConfig } from "vite";

/** They find files of their own beside them, or are large and rarely loaded. */
const NOT_BUNDLED = [
  "@babel/parser",
  "@babel/traverse",
  "@babel/types",
  "libpg-query",
  "mammoth",
  "pg",
  "pg-boss",
  "quickjs-wasi",
  "unpdf",
];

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
