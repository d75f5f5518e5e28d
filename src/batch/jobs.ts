import type { GridJob } from "../batch-kit/grid-job.js";
import type { BatchLayout } from "../batch-kit/layout.js";
import { JOBS } from "../jobs/all.js";

export const DEFAULT_JOB = "harden";

// A grid file is checked against the keys of every job, so all are loaded. The default comes first.
const LOADED = new Map(
  await Promise.all(
    JOBS.toSorted((one, other) => Number(other.name === DEFAULT_JOB) - Number(one.name === DEFAULT_JOB))
      .flatMap(({ name, grid }) => (grid ? [{ name, grid }] : []))
      .map(async ({ name, grid }) => [name, { job: await grid.job(), layout: await grid.layout() }] as const),
  ),
);

export const GRID_JOB_NAMES = [...LOADED.keys()];

export function gridJobOf(name: string): GridJob {
  return loaded(name).job;
}

export function layoutOf(name: string): BatchLayout {
  return loaded(name).layout;
}

function loaded(name: string) {
  const found = LOADED.get(name);
  if (!found) throw new Error(`No grid runs the job "${name}".`);
  return found;
}
