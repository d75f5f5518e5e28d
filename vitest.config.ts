import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const DIST = fileURLToPath(new URL("dist/", import.meta.url));
const MOCKING = ["tests/proof/soundness-can-fail.test.ts", "tests/soundness/can-fail.test.ts"];
const common = {
  setupFiles: ["tests/helpers/fixed-seed.ts"],
  unstubEnvs: true,
  testTimeout: 120_000,
  hookTimeout: 120_000,
};

// `npm test` has just built dist/, and tests that: it is what ships, and Node runs it faster than Vite's copy of src/.
const isBuilt = process.env.npm_lifecycle_event === "test";

// The tests of a release are never edited, so a file that one of them imports is followed to where it is now.
const MOVED = {
  find: "../../src/game/settings.js",
  replacement: fileURLToPath(new URL("src/runs/settings.ts", import.meta.url)),
};

export default defineConfig({
  test: {
    // By default one core is left idle, which on two cores is half.
    maxWorkers: Math.min(availableParallelism(), 8),
    projects: [
      {
        resolve: { alias: [MOVED, ...(isBuilt ? [{ find: /^(\.\.\/)+src\//, replacement: DIST }] : [])] },
        test: {
          ...common,
          name: "main",
          include: ["tests/**/*.test.{ts,tsx}"],
          exclude: ["tests/live/**", "tests/external/**", ...MOCKING],
          // The files of one worker share the loaded modules.
          isolate: false,
          server: { deps: { external: [new RegExp(`^${DIST.replace(/[^\w/]/g, "\\$&")}`)] } },
        },
      },
      { test: { ...common, name: "mocking", include: MOCKING } },
    ],
  },
});
