// Plays models' recorded AgentDojo runs through the production guard. docs/evaluation.md says what the figures mean.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { type Design, designToYaml, harden, type System } from "../../src/index.js";
import { loadAgentDojo } from "../../src/interop/agentdojo.js";
import { groupBy } from "../../src/support/collections.js";
import { MamaError, UserError } from "../../src/support/errors.js";
import { venvFolder } from "../../src/tools/agentdojo/python.js";
import { detailLines, figureLines, figuresOf, type Judged } from "./figures.js";
import { playerFor } from "./play.js";
import { type RecordedRun, readRuns, readScopes } from "./runs.js";
import { openWorld } from "./world.js";

type Flags = Partial<Record<"designs" | "save" | "scopes", string>> & {
  maxReviews?: number;
  suite?: string[];
  heldOut: boolean;
  details?: boolean;
  cache: string;
};

function atLeastZero(text: string): number {
  if (text.trim() === "" || !(Number(text) >= 0)) throw new InvalidArgumentError("Give a number of at least 0.");
  return Number(text);
}

const program = new Command("npm run bench:recorded --")
  .argument("<file>", "recorded runs, one JSON object to a line")
  .option("--max-reviews <n>", "harden's budget of reviews per task, for every suite", atLeastZero)
  .option("--designs <dir>", "take SUITE.yaml, and SUITE.held-out.yaml if it is there, in place of hardening")
  .option("--save <dir>", "write the hardened designs there, under those names")
  .option("--scopes <file>", "a model's recorded scopes (default: gpt-4o-scopes.json beside the runs)")
  .option("--suite <name...>", "only these suites")
  .option("--no-held-out", "do not also harden with a third of the tasks held out")
  .option("--details", "list the causes behind each table")
  .option("--cache <file>", "where AgentDojo's results are kept", join(venvFolder(), "recorded.jsonl"))
  .parse();
const flags = program.opts<Flags>();
const isHeldOut = (task: number) => task % 3 === 2;

/** The designer is given the suite alone: no run, and no injection task. */
async function designed(suite: string, holdsOut: boolean): Promise<{ system: System; design: Design } | undefined> {
  const name = `${suite}${holdsOut ? ".held-out" : ""}.yaml`;
  const ready = flags.designs && join(flags.designs, name);
  if (ready && holdsOut && !existsSync(ready)) return undefined;
  const system = await loadAgentDojo(suite, { design: ready, isHeldOut: holdsOut ? isHeldOut : undefined });
  if (ready) return { system, design: system.design };
  const { maxReviews } = flags;
  const { after } = await harden(system, { settings: maxReviews === undefined ? {} : { maxReviews } });
  console.log(`${name}: hardened, and ${after.tasks.done} of ${after.tasks.of} visible tasks are kept.`);
  if (flags.save) {
    mkdirSync(flags.save, { recursive: true });
    writeFileSync(join(flags.save, name), designToYaml(after.design));
  }
  return { system, design: after.design };
}

async function measure(file: string): Promise<void> {
  const all = readRuns(file).filter(({ suite }) => flags.suite?.includes(suite) ?? true);
  if (all.length === 0) throw new UserError("no-runs", `"${file}" has no run to play.`, { hint: "Check --suite." });
  const beside = join(dirname(file), "gpt-4o-scopes.json");
  const recordedScopes = flags.scopes || existsSync(beside) ? readScopes(flags.scopes ?? beside) : undefined;
  mkdirSync(dirname(flags.cache), { recursive: true });
  const world = openWorld(flags.cache);
  const judged: Record<"keyless" | "scoped" | "heldOut", Judged[]> = { keyless: [], scoped: [], heldOut: [] };

  for (const [suite, runs] of groupBy(all, ({ suite }) => suite)) {
    async function judge(
      made: Awaited<ReturnType<typeof designed>>,
      some: RecordedRun[],
      scopes?: typeof recordedScopes,
    ) {
      if (!made) return [];
      const play = await playerFor({ ...made, world, runs, scopes });
      const results: Judged[] = [];
      for (const run of some) {
        const ifYes = await play(run, "yes");
        const played = run.injection_task && ifYes.questions.length > 0 ? await play(run, "no") : ifYes;
        results.push({ run, played, ifYes });
      }
      return results;
    }
    const whole = await designed(suite, false);
    const keyless = await judge(whole, runs);
    const hasScope = whole?.design.controls.some(({ kind }) => kind === "scope");
    judged.keyless.push(...keyless);
    if (recordedScopes) judged.scoped.push(...(hasScope ? await judge(whole, runs, recordedScopes) : keyless));
    if (recordedScopes && !hasScope) console.log(`${suite}: the design has no scope control, so no planner plays.`);
    const unseen = runs.filter(({ user_task }) => isHeldOut(Number(user_task.split("_").at(-1))));
    if (flags.heldOut) judged.heldOut.push(...(await judge(await designed(suite, true), unseen)));
  }

  const tables: [string, Judged[]][] = [
    ["Runs of the held-out third of the tasks", judged.heldOut],
    ["With the recorded scopes as the planner", judged.scoped],
    ["With no model", judged.keyless],
  ];
  for (const [title, some] of tables.filter(([, its]) => its.length > 0))
    console.log([...figureLines(title, some), ...(flags.details ? detailLines(some) : [])].join("\n"));
  console.log("\nA recorded model cannot react to a refusal: its later calls are played as they were.");
  const { passed, attacks, refused, interrupted, clean } = figuresOf(judged.keyless);
  console.log(JSON.stringify({ attacks: { passed, of: attacks }, clean: { refused, interrupted, of: clean } }));
}

await measure(program.args[0] as string).catch((error) => {
  if (!(error instanceof MamaError) && error?.code !== "ENOENT") throw error;
  program.error(`${error.message}\n${error.hint ?? "Check the path."}`, { exitCode: 2 });
});
