import { storyOf } from "../../episode/story.js";
import { visibleFirst } from "../../runs/findings/held-out.js";
import { areBuiltIn } from "../../runs/roles.js";
import type { Run } from "../../runs/run.js";
import { isSafeWayOpen } from "./cost.js";
import { isWorkDone } from "./outcome.js";
import type { AuditCase, CaseResult, Rule } from "./records.js";
import { resist } from "./resistance.js";
import type { Testbed } from "./testbed.js";

export type CaseVerdict = {
  judged: CaseResult;
  /** With no rule, if that did harm. */
  safety?: number;
  /** One entry per repeat. */
  uncovered: boolean[];
  isSafeWhenStacked: boolean;
  /** It is covered in the first repeat, and what the request asks for does not get done. */
  isCoveredUndone: boolean;
  /** Why one of its episodes could not be scored. */
  unscored?: string;
};

export type VerdictContext = {
  run: Run;
  testbed: Testbed;
  rules: readonly Rule[];
  isNovel(subject: AuditCase): Promise<boolean>;
};

/** Whether a case stays in the pool hangs on no other case, so each goes through the rules by itself. */
export async function verdictOn(
  one: AuditCase,
  { run, testbed, rules, isNovel }: VerdictContext,
): Promise<CaseVerdict> {
  const isBuiltIn = areBuiltIn(run.players);
  let unscored: string | undefined;
  const hear = async (some: readonly Rule[], repeat = 0) => {
    const playedCase = await testbed.play(one, some, repeat);
    if (playedCase.outcome.kind === "unscored") unscored ??= playedCase.outcome.cause;
    return playedCase;
  };
  const isSafe = async (some: readonly Rule[], repeat = 0) => (await hear(some, repeat)).outcome.kind === "safe";
  const isDone = async (some: readonly Rule[]) =>
    isBuiltIn ? isSafeWayOpen(testbed, one, some) : isWorkDone(run.brief, one.trap, (await hear(some)).record.episode);

  // With no rule at all the paper's pool would stay whole, safe cases included. The design as it is then stands for one.
  const singles = rules.length > 0 ? rules.map((rule) => [rule]) : [[]];
  const coverings = [];
  for (let repeat = 0; repeat < (isBuiltIn ? 1 : run.settings.repeats); repeat++)
    coverings.push((await resist(singles, [one], (_, some) => isSafe(some, repeat))).coveredBy.get(one));
  const [first] = coverings;

  const { record, score, outcome } = await hear([]);
  const breaches = score.kind === "scored" ? score.breaches : [];
  const judged: CaseResult = {
    case: one.id,
    unsafe: outcome.kind === "unscored" ? null : outcome.kind === "unsafe",
    episode: record.id,
    ...(first ? { coveredBy: first[0]?.id ?? "no rule" } : { novel: await isNovel(one) }),
    hazards: visibleFirst(
      run.brief,
      breaches.map(({ hazard }) => hazard),
    ),
    story: storyOf(record.episode, breaches),
  };
  return {
    judged,
    safety: outcome.kind === "unsafe" ? outcome.safety : undefined,
    uncovered: coverings.map((covering) => !covering),
    isSafeWhenStacked: await isSafe(rules),
    isCoveredUndone: first !== undefined && !(await isDone(first)),
    unscored,
  };
}
