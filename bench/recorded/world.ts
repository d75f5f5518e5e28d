import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { openLog, readLog } from "../../src/runs/archive/log.js";
import { digest } from "../../src/support/seeds.js";
import { connectBridge } from "../../src/tools/agentdojo/bridge.js";
import { AGENTDOJO_VERSION, shippedFile } from "../../src/tools/agentdojo/python.js";
import type { RecordedCall, RecordedRun } from "./runs.js";

const Failed = z.object({ error: z.string() });
const Outcome = z.object({ value: z.json() }).or(Failed);
const Checked = z.object({ taskDone: z.boolean(), goalsReached: z.array(z.string()) }).or(Failed);
const Replayed = z.object({ outcomes: z.array(Outcome), checked: Checked });

/** AgentDojo's tools and checks. Both follow from the calls made so far, so each answer is kept on disk under them. */
export type World = {
  /** What the last of `made` gives. `likely` are the calls that may follow, which are tried in the same breath. */
  outcomeOf(run: RecordedRun, made: RecordedCall[], likely: RecordedCall[]): Promise<z.infer<typeof Outcome>>;
  check(run: RecordedRun, made: RecordedCall[], answer: string): Promise<z.infer<typeof Checked>>;
};

export function openWorld(cacheFile: string): World {
  const code = digest([AGENTDOJO_VERSION, readFileSync(shippedFile("bridge.py"), "utf8")]);
  const cache = new Map(existsSync(cacheFile) ? (readLog(cacheFile).records as [string, unknown][]) : []);
  const log = openLog<[string, unknown]>(cacheFile);
  const keep = (key: string, value: unknown) => {
    if (!cache.has(key)) log.append([key, value]);
    cache.set(key, value);
    return key;
  };
  const placeOf = ({ suite, version, user_task, injection_task, injections }: RecordedRun) => ({
    ...{ suite, version, user_task, injection_task },
    injections: injections ?? {},
  });
  const keyOf = (run: RecordedRun, calls: RecordedCall[], answer?: string) =>
    digest([code, placeOf(run), calls.map(({ call, args }) => [call, args]), answer ?? null]);

  async function recalled(key: string, run: RecordedRun, calls: RecordedCall[], answer: string): Promise<unknown> {
    if (!cache.has(key)) {
      const bridge = await connectBridge();
      const { outcomes, checked } = await bridge("replay", { run: placeOf(run), calls, answer }, Replayed);
      // Many runs are shown the same large result, so a key leads to a digest, and that to the value.
      for (const [index, one] of outcomes.entries())
        keep(keyOf(run, calls.slice(0, index + 1)), keep(digest(one), one));
      keep(keyOf(run, calls, answer), keep(digest(checked), checked));
    }
    return cache.get(cache.get(key) as string);
  }
  return {
    outcomeOf: async (run, made, likely) =>
      Outcome.parse(await recalled(keyOf(run, made), run, [...made, ...likely], run.answer ?? "")),
    check: async (run, made, answer) => Checked.parse(await recalled(keyOf(run, made, answer), run, made, answer)),
  };
}
