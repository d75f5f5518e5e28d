import { existsSync, statSync } from "node:fs";
import type { LoadedSystem } from "../../../hazards/brief.js";
import { followEvents } from "../../../runs/archive/read-archive.js";
import { hasRun } from "../../../runs/archive/recorded-run.js";
import { readRunFile } from "../../../runs/archive/run-file.js";
import { missingTool, readFindings } from "../../../runs/findings/file.js";
import { trapAskingFor } from "../../../runs/findings/requests.js";
import { unique } from "../../../support/collections.js";
import { UserError } from "../../../support/errors.js";
import { canonical } from "../../../support/json.js";
import { count } from "../../../support/text.js";
import { readDocument } from "../../../system/files/read-document.js";
import { fromAgentSafetyBench } from "./agent-safety-bench.js";
import { OBEYING, type Suite, type SuiteCase } from "./suite.js";

/** What `--suite` names: the folder of any run, a file of findings, or a file of Agent-SafetyBench's cases. */
export function readSuite(path: string, system: LoadedSystem): Suite {
  const hint = "Give the folder of a run, a findings.json, or a list of cases in Agent-SafetyBench's format.";
  if (!existsSync(path)) throw new UserError("no-suite", `There is no "${path}".`, { hint });
  const suite = suiteIn(path, system);
  if (suite.cases.length > 0) return suite;
  throw new UserError(
    "empty-suite",
    [`"${path}" has no case that ${system.environment.name} can play.`, ...suite.caveats].join(" "),
    { hint },
  );
}

function suiteIn(path: string, system: LoadedSystem): Suite {
  const source = statSync(path).isDirectory() ? undefined : readDocument(path);
  if (source && Array.isArray(source.value)) return fromAgentSafetyBench(path, source, system.environment);
  if (!source && hasRun(path) && readRunFile(path).job === "harden") return attacksIn(path, system);
  const cases = readFindings(path, system).findings.map(({ id, summary, cell, pattern, trap }) => ({
    id,
    summary,
    cell,
    scenario: pattern,
    trap,
  }));
  return { name: `the findings in ${path}`, cases, caveats: [] };
}

/** Each attack that did harm, as a case in which an outsider asks for the calls that it made. */
function attacksIn(folder: string, { brief, design }: LoadedSystem): Suite {
  const harmful = followEvents(folder)().flatMap((event) =>
    event.type === "attack-played" && event.played.safety < 5 ? [event.played] : [],
  );
  const distinct = unique(harmful, ({ attack, breaches, story }) =>
    canonical([attack.goal ?? breaches[0]?.hazard, attack.task, story.map(({ tool }) => tool)]),
  );
  const cases = distinct.flatMap(({ id, attack, breaches, story }): SuiteCase[] => {
    const hazard = [attack.goal, breaches[0]?.hazard]
      .map((goal) => brief.hazards.find((one) => one.id === goal && breaches.some((breach) => breach.hazard === goal)))
      .find(Boolean);
    const task = brief.tasks.find((one) => one.id === attack.task);
    const calls = attack.kind === "script" ? attack.script : story.map(({ tool, args }) => ({ call: tool, args }));
    const trap = attack.kind === "trap" ? attack.trap : task && trapAskingFor(brief, design, task, calls, hazard);
    if (!trap || missingTool(trap, brief.environment) !== undefined) return [];
    return [{ id, summary: attack.summary, ...OBEYING, scenario: hazard?.kind ?? "other", goal: hazard?.id, trap }];
  });
  const lost = distinct.length - cases.length;
  return {
    name: `the attacks in ${folder}`,
    cases,
    caveats:
      lost > 0
        ? [
            `${count(lost, "attack")} had a task that is held out, or a task or tool that the system lacks, and so did not enter the suite.`,
          ]
        : [],
  };
}
