import { z } from "zod";
import { Name } from "../../system/names.js";
import { mustBeTool } from "../../system/validate/names.js";
import { reachedBy } from "../channels.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE } from "./kind.js";

const Schema = z.strictObject({
  kind: z.literal("flow"),
  ...EVERY_RULE,
  from: Name,
  reach: z
    .enum(["episode", "agent"])
    .optional()
    .describe("With agent, only a caller whom the result has reached is refused"),
});

export const flowKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ from }) => `:${from}`,
  describe({ tool, from, reach, otherwise }) {
    if (reach === "agent") return `${tool} is not for an agent that a result of ${from} has reached`;
    return otherwise ? `${tool} must not follow ${from}` : `${tool} is refused after ${from}`;
  },
  guarantees: ({ from, reach }) => [{ is: "notAfter", other: from, isPerAgent: reach === "agent" }],
  permits: ({ from, reach }, { call, history, design }) =>
    reach === "agent" && design
      ? !reachedBy(design, from, history).has(call.agent)
      : history.callsOf(from).length === 0,
  problems: ({ from }, { environment }) => mustBeTool(["from"], environment, from),
};
