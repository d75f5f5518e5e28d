import { describeHazard } from "../../../hazards/hazards.js";
import type { System } from "../../../policy/load.js";
import { command } from "../../../support/command.js";
import { writtenScript } from "../../../system/attack.js";
import type { Check } from "../check.js";
import { playWords } from "./verdicts.js";

/** The JSON of `mama check`. A witness is given as the options of `mama play` that replay it. */
export function checkJson(
  { environment, source }: System,
  { epsilon, passed, hazards, agents, unchecked }: Check,
): object {
  const listed = hazards.map(({ hazard, ...checked }) => {
    const { id, kind, tool, severity, accepted, derived = false, holdout } = hazard;
    const about = { id, kind, tool, severity, derived, holdout, accepted, description: describeHazard(hazard) };
    if (checked.verdict !== "open") return { ...about, ...checked };
    const { task, script, compromised } = checked.witness.attack;
    const calls = writtenScript(script);
    const compromise = compromised.slice(1);
    const words = [
      ...(environment.tasks.length > 0 ? ["--task", task] : []),
      "--alert",
      "reviewers",
      ...(compromise.length > 0 ? ["--compromise", compromise.join(",")] : []),
    ];
    const replay = command([...playWords(source), ...words, "--calls", JSON.stringify(calls)]);
    return { ...about, ...checked, witness: { task, calls, compromise, alert: "reviewers", replay } };
  });
  return { system: environment.name, epsilon, passed, hazards: listed, agents, unchecked };
}
