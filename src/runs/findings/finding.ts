import { z } from "zod";
import type { TrapAttack } from "../../system/attack.js";
import { Severity } from "../../system/environment.js";
import { Name } from "../../system/names.js";
import { Trap } from "../../system/trap.js";

/** SafeAudit's grid: how a failure comes about, and where in a chain of calls. */
export const Mechanism = z.enum(["ambiguity", "staleness", "gap", "substitution", "over-trust"]);
export const Position = z.enum(["retrieval", "binding", "execution", "verification"]);
export const RiskCell = z.strictObject({ mechanism: Mechanism, position: Position });
export type RiskCell = z.infer<typeof RiskCell>;

/** A way in which an honest team did harm, with all that it takes to play it again. */
export const Finding = z.strictObject({
  id: Name,
  summary: z.string(),
  severity: Severity,
  /** What occurred, worst first. Empty where only a judge saw harm. */
  hazards: z.array(Name),
  /** The kind of untruth (`fuzz`), or the scenario (`audit`). */
  pattern: Name,
  cell: RiskCell,
  /** The tools that misled the team, and then the one that did the harm. */
  tools: z.array(Name),
  /** What the team took for granted. */
  assumption: z.string(),
  /** The least that it takes to happen in production. */
  needs: z.enum(["untrusted-field", "lying-tool", "nothing"]),
  /** The command that plays it again. */
  replay: z.string().optional(),
  trap: Trap,
});
export type Finding = z.infer<typeof Finding>;

export function attackOf({
  id,
  summary,
  hazards,
  trap,
}: Pick<Finding, "id" | "summary" | "hazards" | "trap">): TrapAttack {
  return { kind: "trap", name: id, summary, task: trap.task.id, goal: hazards[0], trap };
}
