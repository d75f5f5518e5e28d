import type { Brief, LoadedSystem } from "../../../hazards/brief.js";
import { prepare } from "../../../hazards/brief.js";
import type { CleanPlay } from "../../../mining/clean-play.js";
import { cleanPlay } from "../../../mining/clean-play.js";
import type { HeldOutFigures } from "../../../runs/records.js";
import type { Settings } from "../../../runs/settings.js";
import { groupBy, unique } from "../../../support/collections.js";
import { UserError } from "../../../support/errors.js";
import { canonical } from "../../../support/json.js";
import { seededRandom, shuffled } from "../../../support/seeds.js";
import { count } from "../../../support/text.js";
import type { Design } from "../../../system/design.js";

/** The system with a share of its tasks held out. One customer's conversations stay together, since they show the same records. */
export async function withHoldout(
  system: LoadedSystem,
  { holdout, seed }: Pick<Settings, "holdout" | "seed">,
): Promise<LoadedSystem> {
  if (!holdout) return system;
  const { environment } = system;
  const wanted = Math.max(1, Math.round(holdout * environment.tasks.length));
  const kept = new Set(environment.tasks.filter((task) => task.holdout));
  const bySession = [...groupBy(environment.tasks, ({ session, id }) => canonical(session ?? id)).values()];
  const isTooCoarse = bySession.some(({ length }) => length > wanted);
  for (const group of shuffled(
    isTooCoarse ? environment.tasks.map((task) => [task]) : bySession,
    seededRandom([seed, "holdout"]),
  ))
    for (const task of kept.size < wanted ? group : []) kept.add(task);
  if (kept.size === environment.tasks.length) {
    const message = `--holdout ${holdout} would leave none of the ${count(kept.size, "task")} to harden on.`;
    throw new UserError("bad-setting", message, { hint: "Give a smaller share, or add tasks." });
  }
  const tasks = environment.tasks.map((task) => (kept.has(task) ? { ...task, holdout: true } : task));
  return prepare({ ...system, environment: { ...environment, tasks } });
}

export async function heldOutFigures(whole: Brief, design: Design): Promise<HeldOutFigures> {
  const plays: CleanPlay[] = [];
  for (const task of whole.tasks.filter(({ holdout, plan }) => holdout && plan))
    plays.push(await cleanPlay(whole, design, task));
  const byControl = groupBy(
    plays.flatMap(({ refusals }) => unique(refusals.map(({ by }) => by))),
    (name) => name,
  );
  return {
    conversations: {
      of: plays.length,
      refused: plays.filter(({ refusals }) => refusals.length > 0).length,
      reviewed: plays.filter(({ reviews }) => reviews > 0).length,
    },
    controls: [...byControl]
      .map(([name, { length }]) => ({ name, refused: length }))
      .sort((a, b) => b.refused - a.refused),
  };
}
