import { defineConfig } from "vitest/config";

if (!process.env.EVAL_MODEL) {
  console.error(
    "Set EVAL_MODEL, and as needed EVAL_PROVIDER, EVAL_ADDRESS and EVAL_KEY. See docs/reference/testing.md.",
  );
  process.exit(1);
}

export default defineConfig({
  test: { include: ["test/eval/*.eval.ts"], testTimeout: 900_000, hookTimeout: 60_000, reporters: ["verbose"] },
});
