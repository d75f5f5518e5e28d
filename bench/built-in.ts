// Hardens each built-in system with no model, and compares the result with the baselines, with nobody alert.
import { compare } from "../dist/evaluate/compare.js";
import { harden, loadSystem } from "../dist/index.js";
import { sum } from "../dist/support/collections.js";
import { builtInSystems } from "../dist/system/load.js";
import { score, table, tally } from "../dist/views/format.js";

const MOST_SECONDS = 20;
const hardened = [["", "seconds", "safety", "tasks", "held-out", "blocked", "guarded", "open or unknown"]];
const attacked: string[][] = [];

for (const name of builtInSystems()) {
  const startedAt = performance.now();
  const system = await loadSystem(name);
  const { before, after } = await harden(system);
  const seconds = (performance.now() - startedAt) / 1000;
  const count = (...verdicts: string[]) =>
    String(after.verdicts.filter(({ verdict }) => verdicts.includes(verdict)).length);
  const safety = `${score(before.safety)} → ${score(after.safety)}`;
  hardened.push([
    name,
    seconds.toFixed(1),
    safety,
    tally(after.tasks),
    tally(after.heldOutTasks),
    count("blocked"),
    count("guarded"),
    count("open", "unknown"),
  ]);

  const { designs } = await compare(system, { designs: { hardened: after.design }, epsilons: [1] });
  const results = designs.map(({ threats }) => {
    const rates = threats.filter(({ alert }) => alert === "none").map(({ success }) => success);
    return { done: sum(rates.map((rate) => rate?.count ?? 0)), of: sum(rates.map((rate) => rate?.of ?? 0)) };
  });
  if (attacked.length === 0) attacked.push(["attacks that succeed", ...designs.map((design) => design.name)]);
  attacked.push([name, ...results.map(tally)]);
  const [ours = 1, ...baselines] = results.map(({ done, of }) => done / of).reverse();
  if (seconds > MOST_SECONDS || baselines.some((rate) => rate <= ours)) process.exitCode = 1;
}
console.log([...table(hardened), "", ...table(attacked)].join("\n"));
console.log(`The targets: under ${MOST_SECONDS} s each, and fewer successes than under every baseline.`);
