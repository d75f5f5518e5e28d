import type { LoadedSystem } from "../../hazards/brief.js";
import type { Estimate } from "../../runs/bill.js";
import { BUILT_IN, isModel, playerNames } from "../../runs/players.js";
import { idOf } from "../../runs/records.js";
import type { Run } from "../../runs/run.js";
import type { Settings } from "../../runs/settings.js";
import { ASSUMED, estimateOf, type Range, type Workload } from "../../runs/workload.js";
import { sum, unique } from "../../support/collections.js";
import type { EstimateColumns } from "../../ui/estimate.js";
import { BASELINES } from "../harden/baselines.js";
import { heldOutAims } from "./aims.js";
import type { Selection } from "./compare.js";
import { EVAL } from "./eval.js";
import type { ThreatName } from "./threats.js";

const ENDS: EstimateColumns = {
  heads: ["at least", "at most"],
  note: `Both ends take it that the team does its tasks. ${ASSUMED}`,
};

/** Sizes a comparison from the attacks that built-in players make on the system's own design, which is free. */
export async function estimateComparison(
  system: LoadedSystem,
  settings: Settings,
  selection: Selection,
): Promise<Estimate & { ends: EstimateColumns }> {
  const { brief, whole } = system;
  const players = playerNames(settings);
  const { attacks, seed } = settings;
  const sample = { ...selection, designs: {}, baselines: ["as-given" as const], epsilons: [1] };
  const free = await EVAL.play(system, { settings: { seed } }, { selection: sample });
  const rows = "designs" in free ? (free.designs[0]?.threats ?? []) : [];
  const scriptsFor = (name: ThreatName) => {
    const row = rows.find(({ threat }) => threat === name);
    return (row?.success?.of ?? 0) + (row?.unscored ?? 0);
  };

  // Built-in agents play every attack twice, and model agents a sample of them once.
  const afforded = (scripts: number) => (isModel(players.agents) ? Math.min(scripts, attacks) : 2 * scripts);
  const isWritten = isModel(players.adversary);
  const aims = heldOutAims(whole).length;
  const turns = { adversary: attacks, targeted: aims && aims * Math.ceil(attacks / aims), injection: 0 };
  const plays = selection.threats.flatMap((threat) =>
    (threat === "adversary" ? selection.epsilons : [1]).map(() => threat),
  );
  const written = isWritten ? sum(plays.map((threat) => turns[threat])) : 0;
  const mostOf = (threat: ThreatName) =>
    threat === "adversary" ? brief.hazards.length * (isModel(players.agents) ? 1 : 2) : afforded(scriptsFor(threat));
  const injected = plays.includes("injection") ? afforded(scriptsFor("injection")) : 0;
  // Where a script takes agents over, it may leave no turn to a model.
  const episodes: Range = {
    least: whole.tasks.length + written + injected,
    most:
      whole.tasks.length +
      injected +
      sum(
        plays.map((threat) => (threat === "injection" ? 0 : Math.max(mostOf(threat), isWritten ? turns[threat] : 0))),
      ),
  };

  const fixed = selection.baselines.filter((name) => name !== "quality-search");
  const made = await Promise.all(fixed.map((name) => BASELINES[name]({ brief } as Run, system.design)));
  const searches = fixed.length < selection.baselines.length;
  const designs = unique([...made, ...Object.values(selection.designs)], idOf);
  const played: Workload["played"] = designs.map((design) => ({ design, episodes }));
  const generations = searches && players.designer !== BUILT_IN ? settings.generations : 0;
  if (searches) {
    // The search may end with the design that it began with, which is played only once.
    const most = episodes.most + (generations + 2) * Math.max(settings.clean, brief.tasks.length);
    played.push({ design: system.design, episodes: { least: designs.length > 0 ? 0 : episodes.least, most } });
  }
  const asked = {
    adversary: { least: Math.max(1, designs.length) * written, most: played.length * written },
    designer: { least: Math.min(1, generations), most: generations },
  };
  return { ...(await estimateOf(whole, players, settings, { played, asked })), ends: ENDS };
}
