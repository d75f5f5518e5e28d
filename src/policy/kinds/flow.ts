import { z } from "zod";
import { Name } from "../../system/names.js";
import { mustBeTool } from "../../system/validate/names.js";
import type { ControlKind } from "./kind.js";
import { EVERY_RULE } from "./kind.js";

const Schema = z.strictObject({ kind: z.literal("flow"), ...EVERY_RULE, from: Name });

export const flowKind: ControlKind<typeof Schema> = {
  schema: Schema,
  suffix: ({ from }) => `:${from}`,
  describe: ({ tool, from, otherwise }) =>
    otherwise ? `${tool} must not follow ${from}` : `${tool} is refused after ${from}`,
  guarantees: ({ from }) => [{ is: "notAfter", other: from }],
  permits: ({ from }, { history }) => history.callsOf(from).length === 0,
  problems: ({ from }, { environment }) => mustBeTool(["from"], environment, from),
};
