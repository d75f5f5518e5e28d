import { cpSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { cellsOf } from "../../src/batch/cells.js";
import { readGrid } from "../../src/batch/grid.js";
import { loadSystem } from "../../src/hazards/brief.js";
import { gridOf } from "./grids.js";

test.each([
  ["seed: [1]", 'Did you mean "seeds"?'],
  ["seeds: 5", "could be one seed, or a number of seeds"],
  ["seeds: [1, 1]", 'The seed "1" is used twice'],
  ["epsilon: [0]", '"epsilon" cannot be 0'],
  ["baselines: [guardain]", 'Did you mean "guardian"?'],
  ["harden: false", "nothing to play"],
  ["settings: { epsilon: 2 }", 'Move it to the list "epsilon"'],
  ["settings: { generatons: 2 }", 'Did you mean "generations"?'],
  ["models: [gpt]", "does not name a provider"],
  ["models: [{ agentModle: 'ollama:x' }]", 'Did you mean "agentModel"?'],
  ["models: [{ adversaryModel: 'ollama:x' }]", "Add agentModel"],
  ["models: [builtin, 'compatible:x']", "Add baseUrl"],
  ["settings: { maxCost: 1 }\nmodels: ['compatible:x']", "maxCost cannot be kept"],
  ["job: fuz", 'Did you mean "fuzz"?'],
  ["epsilon: [1]\njob: fuzz", '"epsilon" means nothing to fuzz'],
  ["eta: [1]\njob: Audit", '"eta" means nothing to audit'],
  ["baselines: []\njob: audit", 'Remove it, or write "job: harden"'],
  ["harden: true\njob: fuzz", '"harden" means nothing to fuzz'],
  ["strategies: [random]", 'Remove it, or write "job: fuzz"'],
  ["strategies: [random, random]\njob: fuzz", 'The strategy "random" is used twice'],
  ["settings: { strategy: random }\njob: fuzz", 'Move it to the list "strategies"'],
  ["settings: { epsilon: 2 }\njob: fuzz", '"epsilon" means nothing to fuzz'],
  ["settings: { trials: 2 }\njob: audit", '"trials" means nothing to audit'],
  ["settings: { repeats: 2 }", '"job: fuzz" or "job: audit"'],
  ["models: [{ designerModel: 'ollama:x' }]\njob: fuzz", '"designerModel" means nothing to fuzz'],
  ["settings: { maxCost: 1, embeddingModel: 'compatible:x' }\njob: fuzz", "maxCost cannot be kept"],
  ["models: [{ designerModel: 'ollama:x' }]\njob: audit", "Add agentModel"],
  ["  - suport-desk", 'Did you mean "support-desk"?'],
])("`%s` is refused with its line, before anything is played", async (line, words) => {
  const { file, system, out, batch } = gridOf();
  writeFileSync(file, `systems:\n  - ${system}\n${line}\n`);
  const { code, stderr } = await batch();
  expect(stderr).toContain(`${file}:3: `);
  expect(stderr).toContain(words);
  expect([code, existsSync(out)]).toEqual([2, false]);
});

test("one value may stand for a list, and paths start at the grid's folder", async () => {
  const { file, system } = gridOf();
  cpSync(system, join(dirname(file), "mine"), { recursive: true });
  writeFileSync(file, "systems: mine\nmodels: builtin\nepsilon: 2\nbaselines: Guardian\nx-note: a\nsettings:\n");
  expect((await cellsOf(readGrid(file), loadSystem)).map(({ stem }) => stem)).toEqual([
    "mine_builtin_eps2_guardian_seed0",
    "mine_builtin_eps2_hardened_eta1_seed0",
  ]);
});

test.each(readdirSync("configs/grids"))("the bundled grid %s is good", async (file) => {
  const cells = await cellsOf(readGrid(file.replace(".yaml", "")), loadSystem);
  expect(new Set(cells.map(({ id }) => id)).size).toBe(cells.length);
});
