import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const MINUTE_MS = 60_000;

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: ["tests/live/*.test.ts"],
    // Each file starts its own server, and two would compete for the same cores.
    fileParallelism: false,
    testTimeout: 60 * MINUTE_MS,
    // The first run builds llama.cpp, then downloads and converts a model.
    hookTimeout: 60 * MINUTE_MS,
  },
});
