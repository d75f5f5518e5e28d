import { type Flagged, IN_EVERY_JOB } from "../../../ui/report/common/commands.js";

export const FUZZ_FLAGGED: Flagged = [...IN_EVERY_JOB, "trials", "alert", "repeats", "embeddingModel"];
