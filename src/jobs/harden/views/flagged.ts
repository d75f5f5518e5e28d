import { type Flagged, IN_EVERY_JOB } from "../../../ui/report/common/commands.js";

export const HARDEN_FLAGGED: Flagged = [
  ...IN_EVERY_JOB,
  "generations",
  "attacks",
  "clean",
  "topK",
  "epsilon",
  "hostile",
  "eta",
  "maxReviews",
  "reviewerMiss",
  "holdout",
  "maxBrokenTasks",
  "schedule",
  "baseline",
  "designerModel",
];
