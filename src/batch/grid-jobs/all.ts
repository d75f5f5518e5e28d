import type { JobName } from "../../runs/events.js";
import { AUDIT_GRID } from "./audit.js";
import { FUZZ_GRID } from "./fuzz.js";
import type { GridJob } from "./grid-job.js";
import { HARDEN_GRID } from "./harden.js";

export const GRID_JOBS: Record<JobName, GridJob> = { harden: HARDEN_GRID, fuzz: FUZZ_GRID, audit: AUDIT_GRID };
