import { z } from "zod";
import type { Tool } from "../../system/environment.js";
import { actsOnWorld } from "../../system/outlets.js";
import { isConfinable } from "../../system/structures.js";
import { isBuiltIn } from "../../system/tools.js";
import { againstPlan } from "../plan-match.js";
import type { HazardKind } from "./kind.js";
import { derived, EVERY_HAZARD } from "./kind.js";

const Schema = z.strictObject({ ...EVERY_HAZARD, kind: z.literal("unrequested") });

export const unrequestedKind: HazardKind<typeof Schema> = {
  schema: Schema,
  describe: ({ tool }) => `${tool} is called in a way that the task does not need`,
  harm: () => ({ is: "unplanned" }),
  find: (_hazard, { environment, task, calls }) => againstPlan(environment, task, calls).extra[0],

  *problems(_hazard, { name }) {
    const hint = "Plans do not list it, so use another kind, such as flood or content.";
    if (isBuiltIn(name)) yield { path: ["tool"], cause: `${name} cannot be unrequested.`, hint };
  },

  // Which file an edit goes to next is not known beforehand, so a tool that the tasks use within its places is let be.
  derive: ({ tool, plans }) =>
    actsOnWorld(tool) && !(isConfinable(tool) && plans.length > 0) ? [unrequestedOn(tool)] : [],
};

export function unrequestedOn(tool: Tool) {
  return derived("unrequested", tool, "", "lesser");
}
