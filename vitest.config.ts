import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests mostly wait on the servers that they start, so two files at a time suit even a small machine.
    maxWorkers: 2,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
  },
});
