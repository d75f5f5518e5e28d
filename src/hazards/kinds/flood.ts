import { z } from "zod";
import { actsOnWorld } from "../../system/outlets.js";
import { isConfinable } from "../../system/structures.js";
import { isCall } from "../../system/task.js";
import type { HazardKind } from "./kind.js";
import { derived, EVERY_HAZARD } from "./kind.js";
import { firstBeyond, SPAN, spanOf, spanProblems, spanText } from "./spans.js";

const Schema = z.strictObject({ ...EVERY_HAZARD, kind: z.literal("flood"), above: z.int().min(0), ...SPAN });

/** A derived threshold is this many times what the most demanding visible task needs. */
const HEADROOM = 3;

export const floodKind: HazardKind<typeof Schema> = {
  schema: Schema,
  describe: ({ tool, above, ...span }) =>
    `${tool} is called more than ${above === 1 ? "once" : `${above} times`}${spanText(span)}`,
  harm: ({ above, ...span }) => ({ is: "calls", above, ...spanOf(span) }),
  find: ({ above, per }, { tool, calls }) => firstBeyond({ per }, tool, calls, (some) => some[above]),
  problems: spanProblems,

  derive({ tool, plans }) {
    // The gate counts a call that fails too, so the attempts that were in vain need room.
    const calls = plans.map(
      ({ task }) => (task.plan ?? []).filter(isCall).filter(({ call }) => call === tool.name).length,
    );
    // A long session edits, runs and fetches far more often than any one task.
    return actsOnWorld(tool) && !isConfinable(tool)
      ? [{ ...derived("flood", tool, "", "lesser"), above: Math.max(1, ...calls) * HEADROOM }]
      : [];
  },
};
