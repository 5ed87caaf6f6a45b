import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests often wait on the servers that they start, so four files at a time suit even two cores.
    maxWorkers: 4,
    isolate: false,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
  },
});
