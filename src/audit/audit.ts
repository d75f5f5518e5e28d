import type { Job } from "../game/job.js";
import type { AuditEvent, Audited } from "./records.js";

export declare const AUDIT: Job<Audited, AuditEvent, object>;
