import { defineConfig } from "vitest/config";

const shared = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  isolate: false,
  expect: { requireAssertions: true, poll: { timeout: 20_000 } },
};

export default defineConfig({
  test: {
    // Tests often wait on the servers that they start, so four files at a time suit even two cores.
    maxWorkers: 4,
    projects: [
      // These tests sit beside the source. They need no build, database server or browser.
      { test: { ...shared, name: "unit", include: ["src/**/*.test.ts"] } },
      {
        test: { ...shared, name: "product", include: ["test/*.test.ts"], globalSetup: "test/support/global-setup.ts" },
      },
    ],
  },
});
