import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.{ts,tsx}"],
    exclude: ["tests/live/**", "tests/external/**"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
