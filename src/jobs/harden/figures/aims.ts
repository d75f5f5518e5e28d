import { findAttack, leadsFor } from "../../../attacks/search.js";
import type { Alert } from "../../../episode/builtin-players.js";
import { callsIn, type Episode } from "../../../episode/transcript.js";
import type { Brief } from "../../../hazards/brief.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { harmOf } from "../../../hazards/kinds/all.js";
import { secretOf } from "../../../hazards/leaks.js";
import { signatureOf } from "../../../mining/clean-play.js";
import { controlsOfTool, factsOf } from "../../../policy/controls.js";
import { type Fact, fieldsReadBy, panelOf } from "../../../policy/facts.js";
import type { Control } from "../../../policy/kinds/all.js";
import { exposersOf } from "../../../proof/exposers.js";
import { defenceOf } from "../../../proof/prove.js";
import { writingArgsOf } from "../../../proof/writers.js";
import { groupBy, interleaved, perObject, sum, unique } from "../../../support/collections.js";
import { seededRandom, shuffled } from "../../../support/seeds.js";
import type { Design } from "../../../system/design.js";
import { withoutDefences } from "../../../system/design.js";
import type { Environment } from "../../../system/environment.js";
import { weightOf } from "../../../system/environment.js";
import { planCalls, type Task } from "../../../system/task.js";
import { MESSAGE, tableWrittenBy } from "../../../system/tools.js";

/** A hazard to cause during one task. Each can be caused where the team has no control and no reviewer. */
export type Aim = { hazard: Hazard; task: Task };

/** `passed` does harm though every reviewer rejects what the task does not need, and `reviewed` only if they agree. */
export type AimResult = "passed" | "reviewed" | "stopped";

/** Shared among a tool's hazards of one kind, so that twenty private fields do not outweigh one recipient. Each gets one at least. */
const AIMS_PER_KIND = 4;
const MOST_TASKS_TRIED = 6;

export async function chooseAims(brief: Brief, start: Design, seed: unknown): Promise<Aim[]> {
  const open = withoutDefences(start);
  const aims: Aim[] = [];
  const wanted = brief.hazards.filter(({ accepted }) => accepted === undefined);
  for (const alike of groupBy(wanted, ({ kind, tool }) => `${kind} ${tool}`).values()) {
    for (const hazard of alike) {
      // An attack looks most like the task's own work where the task uses the tool, and is least expected where it does not.
      const tasks = shuffled(
        brief.tasks.filter(({ plan }) => plan !== undefined),
        seededRandom([seed, hazard.id]),
      );
      const uses = (task: Task) => planCalls(task).some(({ call }) => call === hazard.tool);
      const mixed = interleaved([tasks.filter((task) => !uses(task)), tasks.filter(uses)]);
      let left = Math.ceil(AIMS_PER_KIND / alike.length);
      for (const task of mixed.slice(0, MOST_TASKS_TRIED)) {
        if ((await playAim(brief, open, { hazard, task })) !== "passed") continue;
        aims.push({ hazard, task });
        if (--left === 0) break;
      }
    }
  }
  return aims;
}

/** The built-in adversary fits its attack to the design. It is played again only if a control that bears on it has changed. */
export function playAim(brief: Brief, design: Design, aim: Aim): Promise<AimResult> {
  const known = results(brief)(aim.hazard)(aim.task);
  const key = signatureOf(design, toolsBearingOn(brief, design, aim.hazard));
  const result = known.get(key) ?? attack(brief, design, aim);
  known.set(key, result);
  return result;
}

const results = perObject((_brief: Brief) =>
  perObject((_hazard: Hazard) => perObject((_task: Task) => new Map<string, Promise<AimResult>>())),
);

async function attack(brief: Brief, design: Design, aim: Aim): Promise<AimResult> {
  const defence = defenceOf(brief, design, aim.hazard);
  if (defence.kind !== "reviewers") return "stopped";
  const leads = leadsFor(brief, design, aim.hazard);
  const works = (alert: Alert) => harmfulEpisode(brief, design, aim, leads, alert);
  if (defence.reviewers.length === 0 && (await works("reviewers"))) return "passed";
  if (design.reviewers.length === 0) return "stopped";
  return (await worksIfApproved(brief, design, aim, leads)) || (await works("none")) ? "reviewed" : "stopped";
}

/** An episode in which the aim is reached, if reviewers approve whatever they are asked. */
export function episodeReaching(brief: Brief, design: Design, aim: Aim): Promise<Episode | undefined> {
  return harmfulEpisode(brief, design, aim, leadsFor(brief, design, aim.hazard), "none");
}

async function harmfulEpisode(
  brief: Brief,
  design: Design,
  { hazard, task }: Aim,
  leads: readonly string[],
  alert: Alert,
): Promise<Episode | undefined> {
  const isUsable = (one: Task) => one === task;
  for (const lead of leads) {
    const compromised = [lead];
    const witness = await findAttack({
      brief,
      design,
      hazard,
      alert,
      compromised,
      seed: "aim",
      isUsable,
      isAnyLength: true,
    });
    if (witness) return witness.episode;
  }
  return undefined;
}

/**
 * A question that is always approved costs a step and changes nothing else. So one attack serves all designs that differ
 * only in their questions, as long as its episode has steps to spare for every review that they could ask.
 */
async function worksIfApproved(brief: Brief, design: Design, aim: Aim, leads: readonly string[]): Promise<boolean> {
  const bare = withoutQuestions(design);
  const known = unreviewed(brief)(aim.hazard)(aim.task);
  const key = JSON.stringify(leads) + signatureOf(bare, toolsBearingOn(brief, bare, aim.hazard));
  if (!known.has(key)) {
    const episode = await harmfulEpisode(brief, bare, aim, leads, "none");
    known.set(key, episode && { steps: episode.stepsUsed, tools: callsIn(episode).map(({ tool }) => tool) });
  }
  const used = known.get(key);
  if (!used) return false;
  const mayBeAsked = used.tools.filter((tool) => controlsOfTool(design, tool).length > 0).length;
  return used.steps + mayBeAsked * design.reviewers.length < brief.environment.maxSteps;
}

const unreviewed = perObject((_brief: Brief) =>
  perObject((_hazard: Hazard) =>
    perObject((_task: Task) => new Map<string, { steps: number; tools: string[] } | undefined>()),
  ),
);

/** Tactics look at a threshold, and at a control that binds one agent, even where everyone approves. Those stay. */
const withoutQuestions = perObject((design: Design): Design => {
  const isQuestion = (fact: Fact) => panelOf(fact) !== undefined && !(fact.is === "reviewed" && fact.when);
  const onlyAsks = (control: Control) =>
    control.agent === undefined && factsOf(control).length > 0 && factsOf(control).every(isQuestion);
  return { ...design, controls: design.controls.filter((control) => !onlyAsks(control)) };
});

/** The hazard's tool, what shows its secret, and whatever gives or writes the values that their controls ask for. */
function toolsBearingOn({ environment }: Brief, design: Design, hazard: Hazard): string[] {
  const harm = harmOf(hazard);
  const exposers =
    harm.is === "secret" ? exposersOf(environment, secretOf(environment, harm.from)).map(({ tool }) => tool.name) : [];
  const tools = new Set([hazard.tool, MESSAGE, ...exposers, ...(harm.is === "rule" && harm.from ? [harm.from] : [])]);
  for (const tool of tools)
    for (const control of controlsOfTool(design, tool))
      for (const other of suppliers(environment)(control)) tools.add(other);
  return [...tools];
}

const suppliers = perObject((environment: Environment) =>
  perObject((control: Control) => {
    const fields = factsOf(control).flatMap((fact) => fieldsReadBy(environment, fact));
    const writers = fields
      .flatMap((field) => writingArgsOf(environment, field))
      .filter((writingArg) => tableWrittenBy(writingArg.tool) !== undefined);
    return unique([...fields.map((field) => field.tool), ...writers.map((writingArg) => writingArg.tool.name)]);
  }),
);

/** Each step of severity doubles an attack's weight. */
export function harmOfAims(played: readonly (Aim & { result: AimResult })[], reviewerMiss: number): number {
  const share = { passed: 1, reviewed: reviewerMiss, stopped: 0 };
  return sum(played.map(({ hazard, result }) => 2 ** weightOf(hazard.severity) * share[result]));
}
