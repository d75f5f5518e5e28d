import type { Executed } from "../../episode/transcript.js";
import { mustBeCountedBy, sessionName } from "../../policy/kinds/limit.js";
import { valuesOf } from "../../schema/arguments.js";
import { unique } from "../../support/collections.js";
import { leavesOf } from "../../support/json.js";
import { Duration } from "../../system/durations.js";
import type { Environment, Tool } from "../../system/environment.js";
import type { Problem } from "../../system/files/problems.js";
import { Name } from "../../system/names.js";
import type { TimeWindow } from "../harm.js";

/** The keys of a hazard that adds calls up, with which it does so over many episodes. */
export const SPAN = {
  within: Duration.optional().describe("Adds up all episodes in any stretch of this length, such as 24h"),
  per: Name.optional().describe("With `within`: an argument or session.NAME, each of whose values is added up apart"),
};

export function spanOf({ within, per }: Partial<TimeWindow>): { span?: TimeWindow } {
  return within === undefined ? {} : { span: { within, ...(per !== undefined && { per }) } };
}

export function spanText({ within, per }: Partial<TimeWindow>): string {
  return within === undefined ? "" : ` in ${within}, over all episodes${per ? `, for one ${per}` : ""}`;
}

export function* spanProblems(
  { within, per }: Partial<TimeWindow>,
  tool: Tool,
  environment: Environment,
): Generator<Problem> {
  if (per !== undefined && within === undefined)
    yield { path: ["per"], cause: "`per` needs `within`.", hint: "Add a duration, such as within: 24h." };
  yield* mustBeCountedBy(per, tool, environment);
}

/** The first call with which the calls that are added up together are too many. A story has one session and one time. */
export function firstBeyond(
  { per }: Partial<TimeWindow>,
  tool: Tool,
  calls: readonly Executed[],
  find: (calls: readonly Executed[]) => Executed | undefined,
): Executed | undefined {
  if (per === undefined || sessionName(per) !== undefined) return find(calls);
  const valuesIn = ({ args }: Executed) => leavesOf(valuesOf(tool, args, per)).map(String);
  const found = unique(calls.flatMap(valuesIn)).map((value) =>
    find(calls.filter((call) => valuesIn(call).includes(value))),
  );
  return calls.find((call) => found.includes(call));
}
