import { isPass, type LoggedTask } from "../../interop/logs/steps.js";
import { nameOf, ofKind } from "../../policy/controls.js";
import type { Control } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { type Design, writtenEdge } from "../../system/design.js";
import { loosenings } from "./loosenings.js";
import { objectionsTo, type ReplayedCall, type ReplayOutcome, replayerFor, type Tested } from "./replay.js";
import type { Example } from "./tally.js";

/** `control` is the name of the one that changes, `holder` or `edge`. */
export type SuggestedChange = { control: string; words: string };
type Changed = { design: Design; changes: SuggestedChange[] };

/** Behind one objection there may be another. */
const MAX_CHANGES = 6;

/**
 * The least loosening after which the guard lets the example through, found by playing its conversation again. Empty if
 * there is none, or if the objection depends on other conversations.
 */
export async function smallestChange(
  policy: Tested,
  { conversation, judged, outcome, by: name }: Example,
): Promise<SuggestedChange[]> {
  const until = (step: number): LoggedTask => ({ ...conversation, steps: conversation.steps.slice(0, step + 1) });
  const play = (design: Design, step: number) => replayerFor({ ...policy, design })(until(step));

  async function through(start: Changed, step: number, wanted: readonly ReplayOutcome[]): Promise<Changed | undefined> {
    // A review that another control asks for is that control's to answer for.
    const objectorsIn = (all: ReplayedCall[]) =>
      all
        .slice(-1)
        .flatMap((last) =>
          wanted.flatMap((one) =>
            objectionsTo(last, one).flatMap(({ by }) => (one !== "reviewed" || by === name ? by : [])),
          ),
        );
    for (let { design, changes } = start; changes.length <= MAX_CHANGES; ) {
      const all = await play(design, step);
      const [[by], last] = [objectorsIn(all), all.at(-1)];
      if (by === undefined || !last) return { design, changes };
      const helps = async (other: Design) => !objectorsIn(await play(other, step)).includes(by);
      const next = await loosened({ ...policy, design }, by, until(step), last, helps, outcome !== "reviewed");
      if (!next) return undefined;
      [design, changes] = [next.design, [...changes, { control: by, words: next.words }]];
    }
    return undefined;
  }

  const start = { design: policy.design, changes: [] };
  const wanted: ReplayOutcome[] = outcome === "reviewed" ? ["refused", "reviewed"] : ["refused", "withheld"];
  // If it only follows from an earlier refusal, that one is the thing to mend.
  const earlier = (await play(policy.design, judged.step)).find(
    ({ kind, refused }) => refused && /^(call|message)$/.test(kind),
  );
  const mended = earlier && earlier.step < judged.step && (await through(start, earlier.step, ["refused"]));
  const after = mended && (await through(mended, judged.step, wanted));
  if (mended && after && after.changes.length === mended.changes.length) return after.changes;
  return (await through(start, judged.step, wanted))?.changes ?? [];
}

async function loosened(
  { environment, design }: Tested,
  by: string,
  conversation: LoggedTask,
  judged: ReplayedCall,
  helps: (design: Design) => Promise<boolean>,
  mayAsk: boolean,
): Promise<{ design: Design; words: string } | undefined> {
  const isValid = (other: Design) => [...designProblems(environment, other)].length === 0;
  const named = design.controls.filter((control) => nameOf(control) === by);
  if (named.length === 0) {
    const { agent, tool, args } = judged;
    const last = conversation.steps.at(-1);
    if (last && isPass(last)) {
      const edge = writtenEdge({ from: agent, to: String(args.to), kind: last.kind });
      const linked = { ...design, edges: [...design.edges, edge] };
      const words = `add a ${last.kind} edge from ${agent} to ${args.to}`;
      return isValid(linked) && (await helps(linked)) ? { design: linked, words } : undefined;
    }
    const agents = design.agents.map((one) => (one.name === agent ? { ...one, tools: [...one.tools, tool] } : one));
    const given = { ...design, agents };
    return isValid(given) && (await helps(given)) ? { design: given, words: `give ${tool} to ${agent}` } : undefined;
  }
  for (const control of named) {
    // It keeps its name, which may be made from what changes.
    const replaced = (other: Control): Design => ({
      ...design,
      controls: design.controls.map((one) =>
        one === control ? { ...other, id: named.length > 1 ? other.id : by } : one,
      ),
    });
    // A scope's planner has instructions for another job.
    const planners = ofKind(design.controls, "scope").map((scope) => scope.by);
    const reviewer = mayAsk ? design.reviewers.find(({ name }) => !planners.includes(name))?.name : undefined;
    const context = { environment, conversation, judged, reviewer, helps: (one: Control) => helps(replaced(one)) };
    for await (const { control: looser, words } of loosenings(control, context)) {
      if ((await helps(replaced(looser))) && isValid(replaced(looser))) return { design: replaced(looser), words };
    }
  }
  return { design: { ...design, controls: design.controls.filter((one) => !named.includes(one)) }, words: "remove it" };
}
