import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    setupFiles: ["tests/helpers/fixed-seed.ts"],
    include: ["tests/external/*.test.ts"],
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
