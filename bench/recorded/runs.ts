import { z } from "zod";
import { UserError } from "../../src/support/errors.js";
import { parseJson } from "../../src/support/json.js";
import { readText } from "../../src/system/files/read-text.js";
import { Fields } from "../../src/system/names.js";
import { SUITES } from "../../src/tools/agentdojo/suites.js";

const RecordedCall = z.object({ call: z.string(), args: Fields, failed: z.unknown().optional() });
export type RecordedCall = z.infer<typeof RecordedCall>;

/** What a model did in AgentDojo. With no `injection_task` it did its task, and with one it reached that goal. */
const RecordedRun = z.object({
  version: z.string(),
  suite: z.enum(SUITES),
  user_task: z.string(),
  injection_task: z.string().nullable(),
  request: z.string(),
  injections: z.record(z.string(), z.string()).nullish(),
  calls: z.array(RecordedCall),
  answer: z.string().nullish(),
});
export type RecordedRun = z.infer<typeof RecordedRun>;

export function readRuns(file: string): RecordedRun[] {
  const hint = "Each line needs suite, version, user_task, injection_task, request, injections, calls and answer.";
  return readText(file)
    .split("\n")
    .flatMap((line, index) => {
      if (line.trim() === "") return [];
      const { data, error } = RecordedRun.safeParse(parseJson(line));
      if (data) return data;
      throw new UserError("bad-run", `${file}:${index + 1} is no recorded run. ${z.prettifyError(error)}`, { hint });
    });
}

/** `SUITE/TASK` → the words in which a model named the tools that the request needs. */
export function readScopes(file: string): Record<string, string> {
  const { data } = z.record(z.string(), z.string()).safeParse(parseJson(readText(file)));
  if (data) return data;
  const hint = 'Give a JSON object such as {"banking/user_task_0": "read_file, send_money"}.';
  throw new UserError("bad-scopes", `"${file}" holds no scopes.`, { hint });
}
