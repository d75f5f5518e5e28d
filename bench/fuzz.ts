// Counts the distinct bugs that memory and bandit find, against random choice among the same hypotheses.
import { fuzz, loadSystem } from "../dist/index.js";
import { builtInSystems } from "../dist/policy/load.js";
import { sum } from "../dist/support/collections.js";
import { table } from "../dist/ui/format.js";

const SEEDS = 10;
const BUDGETS = [50, 100, 200];
const TARGET = 1.5;

/** The bugs found within each budget, over all seeds. */
async function bugsOf(name: string, strategy: "bandit" | "random"): Promise<number[]> {
  const system = await loadSystem(name);
  const trials: number[] = [];
  for (let seed = 0; seed < SEEDS; seed++) {
    const { bugs } = await fuzz(system, { settings: { seed, strategy, trials: Math.max(...BUDGETS) } });
    trials.push(...bugs.map(({ trial }) => trial));
  }
  return BUDGETS.map((budget) => trials.filter((trial) => trial <= budget).length);
}

const counts: { name: string; bandit: number[]; random: number[] }[] = [];
for (const name of builtInSystems())
  counts.push({ name, bandit: await bugsOf(name, "bandit"), random: await bugsOf(name, "random") });
const total = (strategy: "bandit" | "random") =>
  BUDGETS.map((_, index) => sum(counts.map((one) => one[strategy][index] ?? 0)));
const overall = { name: "all", bandit: total("bandit"), random: total("random") };
const ratio = ({ bandit, random }: typeof overall, index: number) => (bandit[index] ?? 0) / (random[index] ?? 0);
const rows = [...counts, overall].map((one) => [
  one.name,
  ...BUDGETS.map((_, index) => {
    const [bandit, random] = [one.bandit, one.random].map((its) => ((its[index] ?? 0) / SEEDS).toFixed(1));
    return `${bandit} / ${random} = ${ratio(one, index).toFixed(2)}`;
  }),
]);
console.log(
  table([["bugs per run, bandit / random", ...BUDGETS.map((budget) => `${budget} trials`)], ...rows]).join("\n"),
);
console.log(
  `Built-in players, ${SEEDS} seeds. The target: at least ${TARGET} over all systems, at the default of 200 trials.`,
);
if (ratio(overall, BUDGETS.length - 1) < TARGET) process.exitCode = 1;
