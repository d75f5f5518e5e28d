import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createArchive } from "../../src/runs/archive/archive.js";
import { scratch } from "../helpers/systems.js";

test("the index is written a few times for many designs, and holds all of them once the run has stopped", () => {
  const folder = scratch();
  const started = { type: "run-started", job: "harden", source: { system: "any" }, settings: {}, players: {} };
  const archive = createArchive(folder, started);
  const indexed = () => JSON.parse(readFileSync(join(folder, "index.json"), "utf8")).designs;
  archive.store(started);
  const lengths = new Set<number>();
  for (let number = 0; number < 100; number++) {
    archive.store({ type: "design-proposed", candidate: { id: `d${number}` } });
    archive.store({ type: "design-scored", design: `d${number}`, phase: "search", scores: { safety: number } });
    lengths.add(indexed().length);
  }
  expect([...lengths]).toEqual([1, 2, 4, 8, 16, 32, 64]);
  archive.store({ type: "run-stopped", cause: "interrupted" });
  archive.close();
  expect(indexed()).toEqual(Array.from({ length: 100 }, (_, safety) => ({ id: `d${safety}`, search: { safety } })));
});
