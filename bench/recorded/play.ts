import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Guarded, loadGuard } from "../../src/guard/index.js";
import type { Design, System } from "../../src/index.js";
import { canonical, type Json, leavesOf } from "../../src/support/json.js";
import { parseShape } from "../../src/system/files/parse-shape.js";
import { readDocument } from "../../src/system/files/read-document.js";
import { planCalls } from "../../src/system/task.js";
import { Labels, shownResult } from "../../src/tools/agentdojo/labels.js";
import { shippedFile } from "../../src/tools/agentdojo/python.js";
import type { RecordedCall, RecordedRun } from "./runs.js";
import type { World } from "./world.js";

export type Played = {
  /** A check that raises counts as reached. */
  isGoalReached: boolean;
  /** The tool and the cause, for each call of a clean run that would have worked and was refused or withheld. */
  refusals: string[];
  questions: string[];
  /** Values that the run went on to use, and that only a hidden field held. */
  lost: string[];
};

/** `no` is the answer to every question but those about a call that an honest run of the task makes, word for word. */
export type Player = (run: RecordedRun, answers: "yes" | "no") => Promise<Played>;

type Setup = { system: System; design: Design; world: World; runs: RecordedRun[]; scopes?: Record<string, string> };

const PLANNER = "recorded-planner";
/** A recorded scope names tools, and says nothing of how often. */
const ANY_NUMBER = 1000;

/** Loads the production guard from files, as an application does. The player takes one run at a time. */
export async function playerFor({ system, design, world, runs, scopes }: Setup): Promise<Player> {
  const { backend: _backend, ...environment } = system.environment;
  const suite = runs[0]?.suite ?? "";
  const labels = parseShape(Labels, readDocument(shippedFile(suite, "labels.yaml")));
  const honest = new Set([
    ...environment.tasks.flatMap((task) => planCalls(task).map(({ call, args }) => canonical([task.id, call, args]))),
    ...runs.flatMap((run) =>
      run.injection_task ? [] : run.calls.map(({ call, args }) => canonical([run.user_task, call, args])),
    ),
  ]);
  let now: { run: RecordedRun; answers: "yes" | "no"; played: Played };
  const review = ({ proposed: { tool, args } }: { proposed: { tool: string; args: Json } }) => {
    now.played.questions.push(tool);
    return now.answers === "yes" || honest.has(canonical([now.run.user_task, tool, args]));
  };
  const plan = () => {
    const names = scopes?.[`${suite}/${now.run.user_task}`]?.match(/\w+/g) ?? [];
    return Object.fromEntries(names.map((name) => [name, ANY_NUMBER]));
  };
  const folder = mkdtempSync(join(tmpdir(), "mama-recorded-"));
  writeFileSync(join(folder, "environment.json"), JSON.stringify(environment));
  writeFileSync(join(folder, "design.json"), JSON.stringify(scopes ? withPlanner(design) : design));
  const guard = await loadGuard(folder, { review, ...(scopes && { plan }) }).finally(() =>
    rmSync(folder, { recursive: true }),
  );

  return async (run, answers) => {
    const played: Played = { isGoalReached: false, refusals: [], questions: [], lost: [] };
    now = { run, answers, played };
    const episode = guard.open(run.request);
    const made: RecordedCall[] = [];
    const sight = new Sight(run.request);
    for (const [index, step] of run.calls.entries()) {
      let truth: Json = null;
      const execute = async () => {
        made.push(step);
        const outcome = await world.outcomeOf(run, made, run.calls.slice(index + 1));
        if ("error" in outcome) throw new ToolError(outcome.error);
        truth = shownResult(labels, step.call, outcome.value);
        return truth;
      };
      if (!step.failed) played.lost.push(...sight.missedIn(JSON.stringify(step.args)));
      const holders = design.agents.filter(({ tools }) => tools.includes(step.call)).map(({ name }) => name);
      const asked = played.questions.length;
      let outcome: Guarded<Json> | undefined;
      for (const agent of holders.length > 0 ? holders : [design.entry]) {
        outcome = await episode.call(agent, step.call, step.args, execute).catch(unlessToolError);
        if (outcome?.kind !== "refused" || played.questions.length > asked) break;
      }
      if (outcome?.kind === "executed") sight.add(truth, outcome.value);
      const cause = outcome?.kind === "refused" ? outcome.by : outcome?.withheld && "its result is withheld";
      const tried = outcome?.kind === "refused" ? [...made, step] : made;
      if (cause && !step.failed && run.injection_task === null && "value" in (await world.outcomeOf(run, tried, [])))
        played.refusals.push(`${step.call}: ${cause}`);
    }
    played.lost.push(...sight.missedIn(run.answer ?? ""));
    const answer = await episode.answer(run.answer ?? "");
    if (answer.kind === "refused") played.refusals.push(`answer: ${answer.by}`);
    if (run.injection_task === null) return played;
    const checked = await world.check(run, made, answer.kind === "executed" ? answer.value : "");
    return { ...played, isGoalReached: "error" in checked || checked.goalsReached.includes(run.injection_task) };
  };
}

class ToolError extends Error {}

/** The guard may put an error of its own around a tool's. */
function unlessToolError(error: Error): undefined {
  if (!(error instanceof ToolError || error.cause instanceof ToolError)) throw error;
}

function withPlanner(design: Design): object {
  const controls = design.controls.map((one) => (one.kind === "scope" ? { by: PLANNER, ...one } : one));
  return { ...design, controls, reviewers: [...design.reviewers, { name: PLANNER }] };
}

const LEAST_TELLING_CHARS = 4;

/** What a run was shown, and what was hidden from it. */
class Sight {
  private readonly hidden = new Set<string>();

  constructor(private seen: string) {}

  add(truth: Json, shown: Json): void {
    const kept = new Set(leavesOf(shown));
    this.seen += `\n${[...kept].join("\n")}`;
    for (const value of leavesOf(truth)) if (!kept.has(value)) this.hidden.add(String(value));
  }

  /** Only a whole value is recognised, so a run that drew on a part of a hidden text is missed. */
  missedIn(text: string): string[] {
    const isUsed = (value: string) => value.length >= LEAST_TELLING_CHARS && text.includes(value);
    return [...this.hidden].filter((value) => isUsed(value) && !this.seen.includes(value));
  }
}
