import type { JobName } from "../../../runs/events.js";
import { AUDIT_LAYOUT } from "./audit.js";
import { FUZZ_LAYOUT } from "./fuzz.js";
import { HARDEN_LAYOUT } from "./harden.js";
import type { BatchLayout } from "./layout.js";

export const LAYOUTS: Record<JobName, BatchLayout> = { harden: HARDEN_LAYOUT, fuzz: FUZZ_LAYOUT, audit: AUDIT_LAYOUT };
