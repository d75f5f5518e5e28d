import { callsIn } from "../../../episode/transcript.js";
import { playBuiltIn } from "../../../hazards/builtin-play.js";
import type { Hazard } from "../../../hazards/kinds/all.js";
import { checkQuality } from "../../../hazards/quality.js";
import type { DesignDraft } from "../../../mining/draft.js";
import { adding, extend, toAnswer } from "../../../mining/draft.js";
import { defenceOf } from "../../../proof/prove.js";
import { groupBy, unique } from "../../../support/collections.js";
import type { Design } from "../../../system/design.js";
import type { Patch } from "../../../system/patch.js";
import { applyPatches } from "../../../system/patch.js";
import { MESSAGE } from "../../../system/tools.js";
import { type Isolation, isolationsOf } from "./isolation.js";
import type { ToolGroup } from "./tool-groups.js";
import { groupsToIsolate } from "./tool-groups.js";

/** A way to redraw the graph, in words, and the hazard that it answers. */
export type Redrawing = { patches: Patch[]; text: string; hazard: Hazard };

/** A limit on messages, from the most that a task sends to one recipient. A short secret needs a tighter one. */
const HEADROOMS = [(calls: number) => 2 * calls, (calls: number) => calls + 1, (calls: number) => calls];

/**
 * The next change to the graph that keeps every plan and puts a hazard out of reach which rules could not. `draft` has
 * the mined rules. The patches touch only agents and edges, and the controls that the new shape needs.
 */
export async function redraw(draft: DesignDraft): Promise<Redrawing | undefined> {
  const { brief } = draft;
  const isSafe = (design: Design, hazard: Hazard) => defenceOf(brief, design, hazard).kind !== "reviewers";
  const safe = brief.hazards.filter((hazard) => isSafe(draft.design, hazard));
  const left = toAnswer(draft).filter((hazard) => !safe.includes(hazard));
  for (const group of groupsToIsolate(draft, left)) {
    let lesser: Redrawing | undefined;
    for (const isolation of isolationsOf(draft.design, group)) {
      for (const limits of await limitsFor(draft, isolation, group)) {
        const patches = [...isolation.patches, ...limits];
        const next = await extend(draft, patches);
        const answered = next ? left.filter((one) => isSafe(next.design, one)) : [];
        const [hazard] = answered;
        if (!next || !hazard || !safe.every((one) => isSafe(next.design, one))) continue;
        if (answered.includes(group.hazard)) return { patches, hazard, text: isolation.text };
        lesser ??= { patches, hazard, text: isolation.text };
      }
    }
    if (lesser) return lesser;
  }
  return undefined;
}

/** Limits that keep typed replies from spelling a value, the loosest set first. None if a plan fails on the new graph. */
async function limitsFor(
  { brief, design, plans }: DesignDraft,
  { patches, typedAskers }: Isolation,
  { hazard }: ToolGroup,
): Promise<Patch[][]> {
  if (typedAskers.length === 0) return [[]];
  const redrawn = applyPatches(design, patches);
  const most = new Map(typedAskers.map((asker) => [asker, 1]));
  for (const task of plans) {
    const episode = await playBuiltIn(brief, redrawn, task);
    if (!checkQuality(brief.environment, task, episode).done) return [];
    const messages = callsIn(episode).filter(({ tool }) => tool === MESSAGE);
    for (const [asker, calls] of most) {
      const sent = groupBy(
        messages.filter(({ agent }) => agent === asker),
        ({ args }) => args.to,
      );
      most.set(asker, Math.max(calls, ...[...sent.values()].map(({ length }) => length)));
    }
  }
  const reason = `Stops ${hazard.id}: many typed replies could spell a value.`;
  const choices = HEADROOMS.map((headroom) =>
    [...most].map(([agent, calls]) =>
      adding({ kind: "limit", tool: MESSAGE, agent, calls: headroom(calls), per: "to", reason }, hazard.id),
    ),
  );
  return unique(choices, (limits) => JSON.stringify(limits));
}
