// Hardens each built-in system with no model: by default, with half of that winner's reviews, and with none.
// Given the dist/cli/main.js of another version, it measures that version's winners against the same aims.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Design, harden, loadSystem, type System } from "../dist/index.js";
import { benchmarkFor, measure } from "../dist/jobs/harden/figures/measure.js";
import { cleanPlay } from "../dist/mining/clean-play.js";
import { builtInSystems, readDesign } from "../dist/policy/load.js";
import { settingsFrom } from "../dist/runs/settings.js";
import { table, tally } from "../dist/ui/format.js";

const MOST_SECONDS = 20;
const FEWEST_DESIGNS = 3;
const [otherMain] = process.argv.slice(2);
const otherSystems = otherMain ? execFileSync(process.execPath, [otherMain, "list"], { encoding: "utf8" }) : "";

const HEAD = ["pass", "reviewed", "harm", "reviews", "tasks", "held-out"];
const winners = [["default", ...HEAD, "unseen", "exposed", "frontier", "CPU s"]];
const budgets = [["--max-reviews", ...HEAD, "unseen", "exposed"]];
const others = [["the other version", ...HEAD, "the default winner"]];

for (const name of builtInSystems()) {
  const cpuBefore = process.cpuUsage();
  const system = await loadSystem(name);
  const { after, frontier = [] } = await harden(system);
  const { user, system: kernel } = process.cpuUsage(cpuBefore);
  const seconds = (user + kernel) / 1e6;
  if (seconds > MOST_SECONDS || frontier.length < FEWEST_DESIGNS) process.exitCode = 1;

  const benchmark = await benchmarkFor(system.brief, system.design, settingsFrom({}));
  const figuresOf = async (design: Design) => ({
    ...(await measure(benchmark, design)),
    heldOut: await heldOutTasks(system, design),
  });
  const rowOf = async ({ design, tradeoff, verdicts }: typeof after) => [
    ...cells(await figuresOf(design)),
    tradeoff ? tally(tradeoff.unseenTasks) : "-",
    String(verdicts.filter(({ verdict }) => verdict === "open" || verdict === "unknown").length),
  ];
  const ours = await figuresOf(after.design);
  winners.push([name, ...(await rowOf(after)), String(frontier.length), seconds.toFixed(1)]);
  for (const maxReviews of [ours.reviewsPerTask / 2, 0]) {
    const within = await harden(system, { settings: { maxReviews } });
    budgets.push([`${name} ${maxReviews.toFixed(2)}`, ...(await rowOf(within.after))]);
  }
  if (otherMain && otherSystems.split(/\s+/).includes(name)) {
    const theirs = await figuresOf(winnerOf(otherMain, name, system));
    others.push([name, ...cells(theirs), comparison(ours, theirs)]);
  }
  console.error(`${name} is measured.`);
}
for (const rows of [winners, budgets, others]) if (rows.length > 1) console.log(`${table(rows).join("\n")}\n`);
console.log(
  `Targets: under ${MOST_SECONDS} s of CPU and ${FEWEST_DESIGNS} or more designs on the frontier, each. ${process.exitCode ? "MISSED." : "Met."}`,
);

type Figures = Awaited<ReturnType<typeof measure>> & { heldOut: { done: number; of: number } };

/** Measured with no folds, `unseenTasks` is the visible tasks that a design keeps. */
function cells({ attacks, reviewsPerTask, unseenTasks, heldOut }: Figures): string[] {
  return [
    `${attacks.passed}/${attacks.of}`,
    String(attacks.reviewed),
    `${(100 * attacks.harm).toFixed(1)}%`,
    reviewsPerTask.toFixed(2),
    tally(unseenTasks),
    tally(heldOut),
  ];
}

async function heldOutTasks({ whole }: System, design: Design): Promise<Figures["heldOut"]> {
  const tasks = whole.tasks.filter(({ holdout }) => holdout);
  let done = 0;
  for (const task of tasks) done += Number((await cleanPlay(whole, design, task)).done);
  return { done, of: tasks.length };
}

function winnerOf(main: string, name: string, { environment }: System): Design {
  const folder = mkdtempSync(join(tmpdir(), "mama-bench-"));
  try {
    execFileSync(process.execPath, [main, "harden", name, "--out", folder], { stdio: "pipe" });
    return readDesign(join(folder, "design.yaml"), environment).design;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Another version's designer cannot be run without some tasks, so held-out tasks stand in for unseen ones. */
function comparison(ours: Figures, theirs: Figures): string {
  const gains = Object.entries({
    harm: theirs.attacks.harm - ours.attacks.harm,
    reviews: theirs.reviewsPerTask - ours.reviewsPerTask,
    "held-out": ours.heldOut.done - theirs.heldOut.done,
  });
  const where = (sign: number) => gains.filter(([, gain]) => Math.sign(gain) === sign).map(([figure]) => figure);
  return `wins: ${where(1).join(", ") || "none"}; loses: ${where(-1).join(", ") || "none"}`;
}
