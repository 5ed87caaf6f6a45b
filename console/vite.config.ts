import { minifyContractRouter } from "@orpc/contract";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { actions } from "../src/actions/actions.ts";

export default defineConfig({
  plugins: [react(), tailwind()],
  // Only each action's method and path reach the browser.
  define: { API_ROUTES: JSON.stringify(minifyContractRouter(actions)) },
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    license: { fileName: "LICENSES.md" },
    chunkSizeWarningLimit: 800,
  },
});
