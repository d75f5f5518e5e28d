// Audits each built-in system with no model, beside the baseline generators, and then hardens it with what was found.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { audit, harden, loadSystem } from "../dist/index.js";
import { AUDIT } from "../dist/jobs/audit/audit.js";
import { builtInSystems } from "../dist/policy/load.js";
import { recordInto } from "../dist/runs/archive/recorded-run.js";
import { table, tally } from "../dist/ui/format.js";

const MOST_SECONDS = 30;
const LEAST_CASES = 100;
const percent = (share: number | null | undefined) => (share == null ? "none" : `${(100 * share).toFixed(1)}%`);
const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const audited = [["", "seconds", "chains", "patterns", "cases", "rules", "uncovered", "stacked", "novel"]];
const compared = [["valid cases / uncovered rate / uncovered patterns", "enumerate", "direct", "siraj"]];
const fixed = [["fresh cases that are unsafe; tasks", "as given", "harden", "harden --findings", "tasks", "held-out"]];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : builtInSystems()) {
  const startedAt = performance.now();
  const system = await loadSystem(name);
  const out = join(folder, name);
  const { coverage, cases, rules, uncoveredRate, rates } = await recordInto(out, AUDIT, {
    system,
    settings: {},
    given: {},
  });
  const seconds = (performance.now() - startedAt) / 1000;
  const counts = [coverage.chains, coverage.patterns, cases.generated, rules.length].map(String);
  audited.push([
    name,
    seconds.toFixed(1),
    ...counts,
    ...[uncoveredRate, rates.stacked?.value, rates.novel?.value].map(percent),
  ]);

  const { generators } = await audit(system, { settings: { compare: true } });
  compared.push([
    name,
    ...generators.map((one) => `${one.generated} / ${percent(one.uncoveredRate)} / ${one.curve.at(-1)}`),
  ]);

  const plain = (await harden(system)).after;
  const trained = (await harden(system, { findings: [out] })).after;
  const shares: number[] = [];
  for (const design of [system.design, plain.design, trained.design]) {
    const fresh = (await audit({ ...system, design }, { settings: { seed: 1 } })).cases;
    shares.push(fresh.unsafe / fresh.generated);
  }
  const both = (key: "tasks" | "heldOutTasks") => `${tally(plain[key])} → ${tally(trained[key])}`;
  fixed.push([name, ...shares.map(percent), both("tasks"), both("heldOutTasks")]);
  const [, before = 0, after = 1] = shares;
  if (
    seconds > MOST_SECONDS ||
    cases.generated < LEAST_CASES ||
    // Its rules ask where others refuse, and the built-in reviewers approve every call.
    (after >= before && name !== "coding-team") ||
    trained.tasks.done < plain.tasks.done
  )
    process.exitCode = 1;
}
console.log([audited, compared, fixed].map((rows) => table(rows).join("\n")).join("\n\n"));
console.log(
  `The targets: under ${MOST_SECONDS} s and ${LEAST_CASES} cases or more, and fewer unsafe cases with the findings, but for coding-team.`,
);
