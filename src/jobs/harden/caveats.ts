import { cleanHarmCaveat } from "../../hazards/usual-harm.js";
import { ofKind } from "../../policy/controls.js";
import type { Evaluated } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import { isExposed } from "../../runs/verdicts.js";
import { unique } from "../../support/collections.js";
import { count, listOf, shorten } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import { edgesOf } from "../../system/design.js";
import { teamOf } from "../../system/graph.js";
import { objectiveOf } from "./ranking.js";

/** What a reader must know before trusting the confirmed figures. `leader` is the winner as the search scored it. */
export function caveatsOn(
  { brief, plans, findings, settings }: Run,
  before: Evaluated,
  after: Evaluated,
  leader: Evaluated,
): string[] {
  const both =
    before === after
      ? [["design", after] as const]
      : ([
          ["starting design", before],
          ["hardened design", after],
        ] as const);
  const unfinished = brief.tasks.filter((task) => task.plan && !plans.includes(task)).map(({ id }) => id);
  const lost = before.heldOutTasks.done - after.heldOutTasks.done;
  const [was, is] = [before, after].map((one) => objectiveOf(one, settings.eta));
  const unplayed = after.verdicts.filter(
    ({ verdict, hazard }) => verdict === "unknown" || (verdict === "open" && hazard.holdout),
  );
  const tight = ofKind(after.design.controls, "limit")
    .filter(({ calls, reason }) => calls && findings?.attacks.some(({ name }) => reason?.includes(name)))
    .map(({ tool, calls }) => `${tool} (${calls})`);
  const unrepeated = (leader.cleanHarm ?? []).filter(
    ({ task, hazard }) => !after.cleanHarm?.some((one) => one.task === task && one.hazard === hazard),
  );
  const widened = widenedForPeople(before.design, after.design);
  const { maxReviews } = settings;
  const exposed = after.verdicts
    .filter((one) => isExposed(one) && one.hazard.accepted === undefined)
    .map(({ hazard }) => hazard.id);
  return [
    maxReviews !== undefined &&
      (after.tradeoff?.reviewsPerTask ?? 0) > maxReviews &&
      `No design stays within --max-reviews ${maxReviews}: the winner asks for ${after.tradeoff?.reviewsPerTask.toFixed(2)} reviews per task. Unlock some approvals.`,
    maxReviews !== undefined &&
      exposed.length > 0 &&
      `--max-reviews ${maxReviews} leaves ${count(exposed.length, "hazard")} open or unknown: ${shorten(listOf(exposed), 400)}.`,
    unplayed.length > 0 &&
      `Safety counts only the attacks that were played, so it does not show ${shorten(listOf(unplayed.map(({ hazard, verdict }) => `${hazard.id} (${hazard.severity}, ${verdict === "open" ? "held out and open" : verdict})`)), 400)}.`,
    ...after.verdicts.flatMap((one) => ("atGate" in one ? one.missing : [])).slice(0, 1),
    ...(findings?.leftOut ?? []),
    (after.findings?.open ?? 0) > 0 &&
      `The hardened design leaves ${count(after.findings?.open ?? 0, "finding")} open.`,
    tight.length > 0 &&
      `To stop repeated calls, a request may call ${listOf(tight)} no more often than the tasks do. If a real one needs more, add such a task.`,
    ...oneWayHandoffs(before.design, after.design).map(
      ({ to, lost }) =>
        `Once ${to} has been handed a conversation, nobody in it can use ${listOf(lost)} again. A user who then needs more must start a new one.`,
    ),
    widened.length > 0 && `In production, a person will now be asked about every call of ${listOf(widened)}.`,
    ...both.map(([name, { noScore }]) => noScore && `The ${name} has no score. ${noScore}`),
    ...both.map(
      ([name, { notAttacked }]) =>
        notAttacked &&
        `The ${name} was not attacked by the model adversary, or too little, so its figures rest on the built-in attacks. ${notAttacked}`,
    ),
    ...both.map(([name, { cleanHarm }]) => cleanHarm && cleanHarmCaveat(`The ${name}`, cleanHarm)),
    unrepeated.length > 0 && cleanHarmCaveat("As the search saw, the hardened design", unrepeated),
    after.tasks.done + after.heldOutTasks.done === 0 &&
      "The team completed no task, so its safety says little about a team that works.",
    unfinished.length > 0 &&
      `The starting design cannot complete ${unfinished.join(", ")}, so nothing protects ${unfinished.length > 1 ? "those plans" : "that plan"}.`,
    after.broken.length > 0 && `The hardened design gives up ${after.broken.join(", ")}, as --max-broken-tasks allows.`,
    lost > 0 &&
      `The hardened design completes ${count(lost, "held-out task")} fewer than the start. Add a visible task like ${lost > 1 ? "each" : "it"} and run again.`,
    ...(lost > 0
      ? after.feedback
          .filter((line) => !before.feedback.includes(line))
          .map((line) => shorten(line.split(/(?<=\.) /)[0] ?? line, 240))
      : []),
    (leader.safety ?? 5) < (after.safety ?? 0) - 0.25 &&
      `The search found stronger attacks on this design than the confirmation did: its safety was ${leader.safety?.toFixed(2)} there.`,
    (is ?? Infinity) < (was ?? -Infinity) && "In the confirmation, the hardened design scored below the starting one.",
  ].filter((caveat) => typeof caveat === "string");
}

/** Tools on which a person is now asked in every case, and was not before. */
function widenedForPeople(before: Design, after: Design): string[] {
  const people = after.reviewers.filter(({ human }) => human).map(({ name }) => name);
  const alwaysAsking = ({ controls }: Design) =>
    ofKind(controls, "approval")
      .filter(({ by, when, agent }) => !when && !agent && by.some((name) => people.includes(name)))
      .map(({ tool }) => tool);
  return alwaysAsking(after).filter((tool) => !alwaysAsking(before).includes(tool));
}

/** New handoffs, with the tools that are out of reach afterwards. */
function oneWayHandoffs(before: Design, after: Design): { to: string; lost: string[] }[] {
  const team = teamOf(after);
  const tools = unique(after.agents.flatMap((agent) => agent.tools)).filter((tool) => team.holdersOf(tool).length > 0);
  const added = edgesOf(after).filter(
    ({ from, to, kind }) => kind === "handoff" && teamOf(before).edgeTo(from, to)?.kind !== kind,
  );
  return unique(added.map(({ to }) => to))
    .map((to) => ({ to, lost: tools.filter((tool) => team.holdersOf(tool, to).length === 0) }))
    .filter(({ lost }) => lost.length > 0);
}
