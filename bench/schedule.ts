// Counts the agent and reviewer turns of both schedules, with built-in players. With models, each would be a call.
// Give system names to play only those.

import type { LoadedSystem } from "../dist/hazards/brief.js";
import { harden, loadSystem } from "../dist/index.js";
import { builtInSystems } from "../dist/policy/load.js";
import type { Settings } from "../dist/runs/settings.js";
import { sum } from "../dist/support/collections.js";
import { table } from "../dist/ui/format.js";

const SEEDS = [0, 1, 2, 3, 4];
const TARGET = 1 / 3;
const names = process.argv.length > 2 ? process.argv.slice(2) : builtInSystems();

async function play(system: LoadedSystem, settings: Partial<Settings>) {
  const turns = { search: 0, confirmation: 0 };
  const { after, generations } = await harden(system, {
    settings,
    onEvent: (event) => {
      if (event.type === "episode-played") turns[event.record.phase] += event.record.episode.turns;
    },
  });
  return {
    turns: turns.search + turns.confirmation,
    searchTurns: turns.search,
    generations,
    score: (after.quality ?? 0) + (after.safety ?? 0),
  };
}

type Game = Awaited<ReturnType<typeof play>>;
const games: { name: string; lean: Game; paper: Game }[] = [];
for (const name of names) {
  const system = await loadSystem(name);
  for (const seed of SEEDS)
    games.push({ name, lean: await play(system, { seed }), paper: await play(system, { seed, schedule: "paper" }) });
}

/** The paper's turns had it stopped after as few generations as the lean run, at its mean cost per design. */
function atLeanLength({ lean, paper }: (typeof games)[number]): number {
  const designsSkipped = Math.max(0, paper.generations - lean.generations);
  return paper.turns - (paper.searchTurns * designsSkipped) / (paper.generations + 1);
}

function row(name: string, some: typeof games): string[] {
  const [lean, paper] = [sum(some.map((game) => game.lean.turns)), sum(some.map((game) => game.paper.turns))];
  const worse = some.filter((game) => game.lean.score < game.paper.score - 1e-9).length;
  return [
    name,
    String(lean),
    String(paper),
    (lean / paper).toFixed(3),
    (lean / sum(some.map(atLeanLength))).toFixed(3),
    `${worse}/${some.length}`,
  ];
}

const rows = names.map((name) =>
  row(
    name,
    games.filter((game) => game.name === name),
  ),
);
const all = row("all", games);
console.log(
  table([
    ["", "lean turns", "paper turns", "ratio", "without early stopping", "confirmed score worse"],
    ...rows,
    all,
  ]).join("\n"),
);
console.log(`The target is a ratio of at most ${TARGET.toFixed(3)}, with no score worse.`);
if (Number(all[4]) > TARGET || !all[5]?.startsWith("0/")) process.exitCode = 1;
