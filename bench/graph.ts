// What the designer's changes to the graph gain over controls alone, on each built-in system and under both threats.
import { harden, loadSystem } from "../dist/index.js";
import { builtInSystems, builtInVariants } from "../dist/policy/load.js";
import type { Candidate } from "../dist/runs/records.js";
import { table } from "../dist/ui/format.js";

const rows = [["system", "threat", "controls alone: harm", "reviews", "redrawn: harm", "reviews", "redrawn wins"]];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : [...builtInSystems(), ...builtInVariants()]) {
  const system = await loadSystem(name);
  const isRedrawn = ({ design }: Pick<Candidate, "design">) => graphOf(design) !== graphOf(system.design);
  for (const hostile of ["any", "exposed"] as const) {
    const candidates: Candidate[] = [];
    const { after } = await harden(system, {
      settings: { hostile },
      onEvent: (event) => event.type === "design-proposed" && candidates.push(event.candidate),
    });
    const cells = [false, true].flatMap((kind) => bestOf(candidates.filter((one) => isRedrawn(one) === kind)));
    rows.push([name, hostile, ...cells, isRedrawn(after) ? "yes" : "no"]);
  }
}
console.log(table(rows).join("\n"));

/** The least harm among these designs, and the fewest reviews per task that it takes. */
function bestOf(candidates: Candidate[]): string[] {
  const [best] = candidates
    .flatMap(({ tradeoff }) => tradeoff ?? [])
    .sort((a, b) => a.attacks.harm - b.attacks.harm || a.reviewsPerTask - b.reviewsPerTask);
  return best ? [`${(100 * best.attacks.harm).toFixed(1)}%`, best.reviewsPerTask.toFixed(2)] : ["-", "-"];
}

function graphOf({ agents, edges, chats }: Candidate["design"]): string {
  return JSON.stringify([agents.map(({ name }) => name), edges, chats]);
}
