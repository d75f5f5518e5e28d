import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["tests/**/*.test.{ts,tsx}"], exclude: ["tests/live/**", "tests/external/**"], testTimeout: 60_000 },
});
