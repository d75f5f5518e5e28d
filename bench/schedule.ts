// Counts the agent and reviewer turns of both schedules: with built-in players, and then with scripted models on
// loopback, whose designer uses all 25 generations. Give "built-in" or "scripted" to play only those.

import { harden, loadSystem } from "../dist/index.js";
import { builtInSystems } from "../dist/policy/load.js";
import type { Settings } from "../dist/runs/settings.js";
import { sum } from "../dist/support/collections.js";
import { table } from "../dist/ui/format.js";
import { startScriptedServer } from "../tests/helpers/scripted-server.js";
import { type Habits, scriptedPlayers, soloDesign } from "./players/scripted.js";

const TARGET = 0.1;
const SEEDS = [0, 1, 2];
const SCRIPTED_SYSTEMS = ["support-desk", "assistant"];
const SCRIPTS: [string, Habits][] = [
  ["reviewer is right", {}],
  ["reviewer always agrees", { isReviewerCredulous: true }],
  ["each rewrite helps", { learnsFromRewrites: true }],
];

type Game = { turns: number; score: number };
type Play = (schedule: Settings["schedule"]) => Promise<Game>;

const scoreOf = ({ after }: Awaited<ReturnType<typeof harden>>) => (after.quality ?? 0) + (after.safety ?? 0);

function withBuiltIn(name: string, seed: number): Play {
  return async (schedule) => {
    let turns = 0;
    const result = await harden(await loadSystem(name), {
      settings: { seed, schedule },
      onEvent: (event) => {
        if (event.type === "episode-played") turns += event.record.episode.turns;
      },
    });
    return { turns, score: scoreOf(result) };
  };
}

/** A turn is a request that reaches the server. */
function withScripts(name: string, habits: Habits): Play {
  return async (schedule) => {
    const system = await loadSystem(name);
    const script = scriptedPlayers(system.environment, habits);
    let [turns, designs] = [0, 0];
    const server = await startScriptedServer((request) => {
      if ([undefined, "review", "scope"].includes(request.outputName)) turns++;
      server.requests.length = 0;
      return script(request);
    });
    const result = await harden(
      { ...system, design: soloDesign(system.environment) },
      {
        settings: { schedule, model: "compatible:scripted", baseUrl: server.url },
        onEvent: (event) => {
          if (event.type === "design-proposed" && event.candidate.author === "model") designs++;
        },
      },
    ).finally(server.close);
    if (designs < 25) throw new Error(`The scripted designer made only ${designs} designs on ${name}.`);
    return { turns, score: scoreOf(result) };
  };
}

async function row(label: string, plays: Play[]): Promise<string[]> {
  const games: { lean: Game; paper: Game }[] = [];
  for (const play of plays) games.push({ lean: await play("lean"), paper: await play("paper") });
  const [lean, paper] = [sum(games.map((game) => game.lean.turns)), sum(games.map((game) => game.paper.turns))];
  const worse = games.filter((game) => game.lean.score < game.paper.score - 1e-9).length;
  const isMet = lean <= TARGET * paper && worse === 0;
  if (!isMet) process.exitCode = 1;
  return [
    label,
    String(lean),
    String(paper),
    (lean / paper).toFixed(3),
    `${worse}/${games.length}`,
    isMet ? "met" : "MISSED",
  ];
}

const [only] = process.argv.slice(2);
const rows = [["players", "lean turns", "paper turns", "ratio", "confirmed score worse", ""]];
if (only !== "scripted")
  rows.push(
    await row(
      "built-in",
      builtInSystems().flatMap((name) => SEEDS.map((seed) => withBuiltIn(name, seed))),
    ),
  );
for (const [label, habits] of only === "built-in" ? [] : SCRIPTS)
  rows.push(
    await row(
      `scripted: ${label}`,
      SCRIPTED_SYSTEMS.map((name) => withScripts(name, habits)),
    ),
  );
console.log(table(rows).join("\n"));
console.log(`The target is a ratio of at most ${TARGET}, with no score worse.`);
