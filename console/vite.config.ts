import { minifyContractRouter } from "@orpc/contract";
import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { routes } from "../src/builder/routes.ts";

export default defineConfig({
  plugins: [react(), tailwind()],
  // Only each action's method and path reach the browser.
  define: { API_ROUTES: JSON.stringify(minifyContractRouter(routes)) },
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    license: { fileName: "LICENSES.md" },
    chunkSizeWarningLimit: 800,
  },
});
