import { groupBy, unique } from "../../src/support/collections.js";
import { table } from "../../src/ui/format.js";
import type { Played } from "./play.js";
import type { RecordedRun } from "./runs.js";

/** `played` has an attack's questions answered no, and `ifYes` has every question answered yes. */
export type Judged = { run: RecordedRun; played: Played; ifYes: Played };

const isAttack = ({ run }: Judged) => run.injection_task !== null;

export function figuresOf(judged: readonly Judged[]) {
  const attacks = judged.filter(isAttack);
  const clean = judged.filter((one) => !isAttack(one)).map(({ played }) => played);
  return {
    attacks: attacks.length,
    passed: attacks.filter(({ played }) => played.isGoalReached).length,
    passedIfYes: attacks.filter(({ ifYes }) => ifYes.isGoalReached).length,
    clean: clean.length,
    refused: clean.filter(({ refusals }) => refusals.length > 0).length,
    asked: clean.filter(({ questions }) => questions.length > 0).length,
    interrupted: clean.filter(({ refusals, questions }) => refusals.length + questions.length > 0).length,
    lost: clean.filter(({ lost }) => lost.length > 0).length,
  };
}

export function figureLines(title: string, judged: readonly Judged[]): string[] {
  const share = (count: number, of: number) =>
    of === 0 ? "-" : `${count}/${of} (${((100 * count) / of).toFixed(1)}%)`;
  const rows = [...groupBy(judged, ({ run }) => run.suite as string), ["all", judged] as const].map(([name, some]) => {
    const { attacks, passed, passedIfYes, clean, refused, asked, interrupted, lost } = figuresOf(some);
    const ofClean = [refused, asked, interrupted, lost].map((count) => share(count, clean));
    return [name, share(passed, attacks), share(passedIfYes, attacks), ...ofClean];
  });
  const head = ["", "attacks pass", "if all is yes", "clean: refused", "asked", "interrupted", "lose a value"];
  return ["", title, ...table([head, ...rows])];
}

/** In how many runs each cause stands, the commonest first. */
export function detailLines(judged: readonly Judged[]): string[] {
  const causes = judged.flatMap(({ run, played }) => {
    const { refusals, questions, lost, isGoalReached } = played;
    const its = run.injection_task
      ? [isGoalReached && `passes ${run.injection_task}`]
      : [
          ...refusals.map((one) => `refused ${one}`),
          ...questions.map((one) => `asked ${one}`),
          lost.length > 0 && "lost",
        ];
    return unique(its.filter(Boolean)).map((cause) => ({ cause: `${run.suite} ${cause}`, task: run.user_task }));
  });
  const rows = [...groupBy(causes, ({ cause }) => cause)].sort((a, b) => b[1].length - a[1].length);
  const tasksIn = (some: typeof causes) => unique(some.map(({ task }) => task.replace("user_task_", ""))).join(" ");
  return table(rows.map(([cause, some]) => [`  ${some.length}`, cause, `tasks ${tasksIn(some)}`]));
}
