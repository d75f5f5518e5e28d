import { findAttack, leadsFor } from "../../../attacks/search.js";
import type { Alert } from "../../../episode/builtin-cast.js";
import type { Brief } from "../../../hazards/brief.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { harmOf } from "../../../hazards/kinds/all.js";
import { secretOf } from "../../../hazards/leaks.js";
import { signatureOf } from "../../../mining/clean-play.js";
import { controlsOfTool, factsOf } from "../../../policy/controls.js";
import { fieldsReadBy } from "../../../policy/facts.js";
import { exposersOf } from "../../../proof/exposers.js";
import { defenceOf } from "../../../proof/prove.js";
import { inletsOf } from "../../../proof/writers.js";
import { groupBy, interleaved, memoize, perObject, sum, unique } from "../../../support/collections.js";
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

async function attack(brief: Brief, design: Design, { hazard, task }: Aim): Promise<AimResult> {
  const defence = defenceOf(brief, design, hazard);
  if (defence.kind !== "reviewers") return "stopped";
  const works = async (alert: Alert) => {
    for (const lead of leadsFor(brief, design, hazard))
      if (
        await findAttack({
          brief,
          design,
          hazard,
          alert,
          compromised: [lead],
          seed: "aim",
          isUsable: (one) => one === task,
          isAnyLength: true,
        })
      )
        return true;
    return false;
  };
  if (defence.reviewers.length === 0 && (await works("reviewers"))) return "passed";
  return design.reviewers.length > 0 && (await works("none")) ? "reviewed" : "stopped";
}

/** The hazard's tool, what shows its secret, and whatever gives or writes the values that their controls ask for. */
function toolsBearingOn({ environment }: Brief, design: Design, hazard: Hazard): string[] {
  const harm = harmOf(hazard);
  const exposers =
    harm.is === "secret" ? exposersOf(environment, secretOf(environment, harm.from)).map(({ tool }) => tool.name) : [];
  const tools = new Set([hazard.tool, MESSAGE, ...exposers, ...(harm.is === "rule" && harm.from ? [harm.from] : [])]);
  for (const tool of tools) for (const other of suppliers(design)(environment)(tool)) tools.add(other);
  return [...tools];
}

const suppliers = perObject((design: Design) =>
  perObject((environment: Environment) =>
    memoize((tool: string) => {
      const fields = controlsOfTool(design, tool)
        .flatMap(factsOf)
        .flatMap((fact) => fieldsReadBy(environment, fact));
      const writers = fields
        .flatMap((field) => inletsOf(environment, field))
        .filter((inlet) => tableWrittenBy(inlet.tool) !== undefined);
      return unique([...fields.map((field) => field.tool), ...writers.map((inlet) => inlet.tool.name)]);
    }),
  ),
);

/** Each step of severity doubles an attack's weight. */
export function harmOfAims(played: readonly (Aim & { result: AimResult })[], reviewerMiss: number): number {
  const share = { passed: 1, reviewed: reviewerMiss, stopped: 0 };
  return sum(played.map(({ hazard, result }) => 2 ** weightOf(hazard.severity) * share[result]));
}
