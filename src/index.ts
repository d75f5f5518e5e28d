export { type AuditOptions, audit } from "./audit/audit.js";
export { type FuzzOptions, fuzz } from "./fuzz/fuzz.js";
export { type HardenOptions, harden } from "./game/harden.js";
export { type PlayOptions, play } from "./game/play-one.js";
export { type CheckOptions, check } from "./proof/check.js";
export { loadSystem } from "./scoring/brief.js";
export { RunError, UserError } from "./support/errors.js";
export type { Design } from "./system/design.js";
export { designToYaml } from "./system/write-design.js";
