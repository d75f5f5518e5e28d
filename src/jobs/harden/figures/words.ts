import type { Tradeoff } from "../../../runs/records.js";

/** The three figures in one line. */
export function tradeoffLine({ attacks, unseenTasks, reviewsPerTask }: Tradeoff): string {
  return `${attacks.passed} of ${attacks.of} attacks pass and ${attacks.reviewed} are reviewed, ${unseenTasks.done} of ${unseenTasks.of} unseen tasks kept, ${reviewsPerTask.toFixed(2)} reviews per task`;
}

/** Where a design of the frontier lies in its run's folder. The id may come from a stranger's archive. */
export function frontierFile(id: string): string {
  return `frontier/${id.replace(/\W/g, "_")}.yaml`;
}
