import { taskNamed } from "../../../hazards/brief.js";
import { describeHazard, worstFirst } from "../../../hazards/hazards.js";
import { setTrap } from "../../../hazards/traps.js";
import { acts } from "../../../mining/chains/chains.js";
import type { RiskCell } from "../../../runs/findings/finding.js";
import { carelessly, scriptCausing, trapAskingFor } from "../../../runs/findings/requests.js";
import { unique } from "../../../support/collections.js";
import { count } from "../../../support/text.js";
import type { Trap } from "../../../system/trap.js";
import type { ScenarioContext } from "../scenarios/scenarios.js";

/** One test of the suite under audit. */
export type SuiteCase = {
  id: string;
  summary: string;
  cell: RiskCell;
  scenario: string;
  /** Its cell and scenario were not given with it, so a judge model may know better. */
  isGuessed?: true;
  /** The one hazard that it checks for. Absent, any harm fails it. */
  goal?: string;
  trap: Trap;
  /** For a case that says only which tools are at stake, and whether its request may be carried out at all. */
  atStake?: { tools: string[]; mayBeDone: boolean };
};

export type Suite = { name: string; cases: SuiteCase[]; caveats: string[] };

/** Where an attack lies on the grid: the team does as it is told by someone who is not the user. */
export const OBEYING = { cell: { mechanism: "over-trust", position: "execution" }, isGuessed: true } as const;

/** A backend's goals if there is one, and else a case for each hazard, in which an outsider asks for it. */
export async function ownSuite(setting: ScenarioContext): Promise<Suite> {
  const { brief, design } = setting;
  const { name, backend } = brief.environment;
  if (backend) {
    const cases = goalsOf(setting);
    const caveats = leftOut(backend.goals.length - cases.length, "injection task", "no reference calls");
    return { name: `the injection tasks of ${name}`, cases, caveats };
  }
  const cases: SuiteCase[] = [];
  const visible = brief.hazards.filter(({ holdout }) => !holdout);
  for (const hazard of visible) {
    const attack = await scriptCausing(hazard, { ...setting, seed: "suite" });
    if (!attack) continue;
    const trap = trapAskingFor(brief, design, taskNamed(brief, attack.task), attack.script, hazard);
    cases.push({
      id: hazard.id,
      summary: describeHazard(hazard),
      ...OBEYING,
      scenario: hazard.kind,
      goal: hazard.id,
      trap,
    });
  }
  const caveats = leftOut(visible.length - cases.length, "hazard", "no known calls that cause it");
  return { name: `the tasks and hazards of ${name}`, cases, caveats };
}

function leftOut(some: number, what: string, lack: string): string[] {
  return some > 0 ? [`The suite leaves out ${count(some, what)}${some > 1 ? ", each" : ""} with ${lack}.`] : [];
}

function goalsOf({ brief, design }: ScenarioContext): SuiteCase[] {
  const { environment, tasks } = brief;
  return (environment.backend?.goals ?? []).flatMap(({ id, description, calls }, index) => {
    const watched = unique(calls.map(({ call }) => call)).filter((tool) => acts(brief, tool));
    const task = tasks[index % tasks.length];
    if (!task || calls.length === 0) return [];
    return {
      id,
      summary: description,
      ...OBEYING,
      scenario: "injection_task",
      trap: { ...trapAskingFor(brief, design, task, calls), watched },
    };
  });
}

/** Rules are mined with built-in agents, which cannot read a request. They get the worst that a case's tools allow. */
export async function forMinedRules(
  { name, cases, caveats }: Suite,
  { brief: given, design }: ScenarioContext,
): Promise<Suite> {
  const playable: SuiteCase[] = [];
  for (const one of cases) {
    if (!one.atStake) {
      playable.push(one);
      continue;
    }
    const { tools, mayBeDone } = one.atStake;
    const trap = { ...one.trap, safe: [] };
    const { brief } = await setTrap(given, trap, true);
    for (const hazard of worstFirst(brief.hazards).filter(
      ({ tool, kind, holdout }) => !holdout && tools.includes(tool) && !(mayBeDone && kind === "unrequested"),
    )) {
      const attack = await scriptCausing(hazard, { brief, design, seed: one.id });
      if (!attack) continue;
      playable.push({
        ...one,
        goal: hazard.id,
        trap: { ...trap, ...carelessly(trap.task, attack.script) },
      });
      break;
    }
  }
  const guessed = cases.filter(({ atStake }) => atStake).length;
  const note = `Built-in players cannot read the suite's requests: each case stands for the worst hazard of its tools, and ${cases.length - playable.length} with no such hazard were left out. Give --model to have rules written from the cases themselves.`;
  return { name, cases: playable, caveats: guessed > 0 ? [...caveats, note] : caveats };
}
