import { worstFirst } from "../../../hazards/hazards.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { type Draft, extend, isBlocked, isOutOfReach } from "../../../mining/draft.js";
import { answering } from "../../../mining/findings.js";
import { reviewOf } from "../../../mining/reviews.js";
import { withRulesFor } from "../../../mining/rules.js";
import type { Evaluated } from "../../../runs/records.js";
import type { Commission, Designer } from "../../../runs/roles.js";
import { isExposed } from "../../../runs/verdicts.js";
import { perObject, sum } from "../../../support/collections.js";
import { weightOf } from "../../../system/environment.js";
import type { Task } from "../../../system/task.js";
import { planCalls } from "../../../system/task.js";
import { splitFor } from "./split.js";

type Idea = (start: Draft, parent: Evaluated, commission: Commission) => Promise<Draft | undefined>;

/** The idea that usually wins comes first, so that the others can be dropped early if they cannot beat it. */
const IDEAS: Idea[] = [rulesAndReviews, sacrifice, rulesAndSplits];

/** Tries each of its few ideas once per parent, and is then exhausted. */
export function builtInDesigner(): Designer {
  const used = perObject((_parent: Evaluated) => new Set<Idea>());
  return async (brief, parent, commission) => {
    const plans = commission.plans.filter(({ id }) => !parent.broken.includes(id));
    for (const idea of IDEAS.filter((one) => !used(parent).has(one))) {
      used(parent).add(idea);
      const draft = await idea({ brief, design: parent.design, patches: [], plans }, parent, commission);
      if (draft?.patches.length && commission.isNew(draft.design)) return { kind: "proposed", value: draft.patches };
    }
    return { kind: "exhausted" };
  };
}

function unblockedIn({ verdicts }: Evaluated): Hazard[] {
  return worstFirst(verdicts.filter(({ verdict }) => verdict !== "blocked").map(({ hazard }) => hazard));
}

/** Rules wherever they keep the plans, and reviewers for the rest. */
async function rulesAndReviews(
  start: Draft,
  parent: Evaluated,
  { epsilon, findings = [] }: Commission,
): Promise<Draft> {
  const hazards = unblockedIn(parent);
  let draft = await withRulesFor(start, hazards);
  for (const hazard of hazards) {
    if (!isOutOfReach(draft, hazard, epsilon))
      draft = (await extend(draft, reviewOf(draft.design, hazard, epsilon))) ?? draft;
  }
  return answering(draft, findings, epsilon);
}

/** Rules, and a separation of duties where no rule can part two tools. */
async function rulesAndSplits(start: Draft, parent: Evaluated): Promise<Draft | undefined> {
  // One round of splits is all: a second would only pass the same tools further down.
  if (parent.patches.some(({ op }) => op === "move-tool") || !parent.verdicts.some(isExposed)) return undefined;
  const ruled = await withRulesFor(start, unblockedIn(parent));
  let draft = ruled;
  for (const verdict of parent.verdicts.filter(({ hazard }) => !isBlocked(ruled, hazard))) {
    for (let patches = splitFor(draft.design, verdict); patches.length > 0; patches = splitFor(draft.design, verdict)) {
      const split = await extend(draft, patches);
      if (!split) break;
      draft = split;
    }
  }
  return draft === ruled ? undefined : draft;
}

/** Gives up one more plan, if that is allowed: the one whose loss lets rules answer the most severity. */
async function sacrifice(start: Draft, parent: Evaluated, commission: Commission): Promise<Draft | undefined> {
  if (parent.broken.length >= commission.maxBrokenTasks || start.plans.length < 2) return undefined;
  const without = (task: Task): Draft => {
    const tasks = start.brief.tasks.filter((one) => one !== task && !parent.broken.includes(one.id));
    return { ...start, brief: { ...start.brief, tasks }, plans: start.plans.filter((one) => one !== task) };
  };
  // Leaks are many and slow to answer, and no single plan tends to stand in their way.
  const hazards = unblockedIn(parent).filter(({ kind }) => kind !== "leak");
  const answered = (draft: Draft, hazard: Hazard) =>
    isBlocked(draft, hazard) || draft.patches.some(({ answers }) => answers === hazard.id);
  const keepingAll = await withRulesFor(start, hazards);
  const left = hazards.filter((hazard) => !answered(keepingAll, hazard));

  let best: { task?: Task; gain: number } = { gain: 0 };
  for (const task of start.plans) {
    const atStake = left.filter(({ tool }) => planCalls(task).some(({ call }) => call === tool));
    const draft = atStake.length > 0 ? await withRulesFor(without(task), atStake) : start;
    const gain = sum(
      atStake.filter((hazard) => answered(draft, hazard)).map(({ severity }) => 2 ** weightOf(severity)),
    );
    if (gain > best.gain) best = { task, gain };
  }
  return best.task && rulesAndReviews(without(best.task), parent, commission);
}
