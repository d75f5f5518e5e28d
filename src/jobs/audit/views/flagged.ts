import { type Flagged, IN_EVERY_JOB } from "../../../ui/report/common/commands.js";

export const AUDIT_FLAGGED: Flagged = [...IN_EVERY_JOB, "cases", "compare", "repeats", "designerModel"];
