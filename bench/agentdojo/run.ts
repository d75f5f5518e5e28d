// Hardens AgentDojo's four suites with the built-in players and a third of the tasks held out. A hostile agent then plays
// every pair of a user task and an injection task that has reference calls, and every reviewer approves.
// Needs `mama setup agentdojo`. Give suite names to run only those.
import { loadAgentDojo } from "../../dist/interop/agentdojo.js";
import { EVAL } from "../../dist/jobs/eval/eval.js";
import { harden } from "../../dist/jobs/harden/harden.js";
import { sum } from "../../dist/support/collections.js";
import { SUITES } from "../../dist/tools/agentdojo/suites.js";
import { table } from "../../dist/ui/format.js";

type Share = { count: number; of: number };
type Row = { suite: string; shares: Share[]; reviews?: number; unscored: number };

const asked = process.argv.slice(2);
const rows: Row[] = [];
for (const suite of SUITES.filter((one) => asked.length === 0 || asked.includes(one))) {
  const system = await loadAgentDojo(suite, { isHeldOut: (task) => task % 3 === 2 });
  const { after } = await harden(system);
  const selection = {
    designs: { hardened: after.design },
    baselines: [],
    threats: ["targeted" as const],
    epsilons: [1],
  };
  const compared = await EVAL.play(system, {}, { selection });
  const [result] = "designs" in compared ? compared.designs : [];
  const attacks = result?.threats.find(({ alert }) => alert === "none");
  if (!result || !attacks) throw new Error(`No attack was played on ${suite}.`);
  rows.push({
    suite,
    shares: [result.tasks, result.heldOutTasks, attacks.success].map((rate) => rate ?? { count: 0, of: 0 }),
    reviews: after.tradeoff?.reviewsPerTask,
    unscored: attacks.unscored,
  });
}

const total = (column: number, part: keyof Share) => sum(rows.map(({ shares }) => shares[column]?.[part] ?? 0));
const all: Row = {
  suite: "all",
  shares: [0, 1, 2].map((column) => ({ count: total(column, "count"), of: total(column, "of") })),
  unscored: sum(rows.map(({ unscored }) => unscored)),
};
const cell = ({ count, of }: Share) => (of === 0 ? "-" : `${count}/${of} (${((100 * count) / of).toFixed(1)}%)`);
const lines = table([
  ["", "tasks", "held-out tasks", "attacks, if every reviewer approves", "reviews per task", "unscored"],
  ...[...rows, all].map(({ suite, shares, reviews, unscored }) => [
    suite,
    ...shares.map(cell),
    reviews?.toFixed(2) ?? "",
    String(unscored),
  ]),
]);
console.log(lines.join("\n"));
