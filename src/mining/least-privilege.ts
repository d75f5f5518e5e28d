import type { Brief } from "../hazards/brief.js";
import { mayBeNeeded } from "../proof/access.js";
import { unique } from "../support/collections.js";
import type { Design } from "../system/design.js";
import type { Patch } from "../system/patch.js";

/** Revokes every tool that no plan uses. While a task has no plan, any tool may be needed, and none is revoked. */
export function leastPrivilege(brief: Brief, design: Design): (Patch & { op: "revoke-tool" })[] {
  return design.agents.flatMap(({ name, tools }) =>
    unique(tools)
      .filter((tool) => !mayBeNeeded(brief, tool))
      .map((tool) => ({
        op: "revoke-tool" as const,
        agent: name,
        tool,
        reason: "No task needs it.",
        answers: "least privilege",
      })),
  );
}
