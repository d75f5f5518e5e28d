import type { Brief } from "../../hazards/brief.js";
import { tryBuiltIn } from "../../hazards/builtin-play.js";
import { worstFirst } from "../../hazards/hazards.js";
import { DesignFile } from "../../policy/kinds/all.js";
import { designProblems } from "../../policy/validate-design.js";
import { groupBy, interleaved, unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import { count, listOf, shorten } from "../../support/text.js";
import type { Design } from "../../system/design.js";
import type { Run } from "../run.js";
import type { Findings } from "./file.js";
import { attackOf, type Finding } from "./finding.js";
import { isHeldOut } from "./held-out.js";

/** The findings that a game's designs face, and the caveats about what they leave out. */
export async function trainingSet(run: Run, files: readonly Findings[]): Promise<Run["findings"]> {
  if (files.length === 0) return undefined;
  const { brief, whole, players, settings } = run;
  const isKeptBack = ({ trap, hazards }: Finding) =>
    isHeldOut(whole, hazards[0]) || whole.tasks.some(({ id, holdout }) => holdout && id === trap.task.id);
  const all = files.flatMap(({ design, findings }) => findings.map((finding) => ({ finding, design })));
  const visible = unique(
    all.filter(({ finding }) => !isKeptBack(finding)),
    ({ finding }) => canonical(finding.trap),
  );

  const playable: Finding[] = [];
  const unplayable: string[] = [];
  for (const { finding, design } of visible) {
    if (players.team || (await isReenacted(brief, design, finding))) playable.push(finding);
    else unplayable.push(finding.id);
  }
  const chosen = players.team ? oneOfEachFirst(playable).slice(0, settings.attacks) : worstFirst(playable);
  const leftOut = [
    unplayable.length > 0 &&
      `Built-in players cannot reproduce ${shorten(listOf(unplayable), 300)} on the design where each was found, so the figures say nothing of ${unplayable.length > 1 ? "them" : "it"}. Use the models that found ${unplayable.length > 1 ? "them" : "it"}.`,
    chosen.length < playable.length &&
      `Of ${count(playable.length, "finding")}, model agents played ${chosen.length}. Raise --attacks to play more.`,
    all.some(({ finding }) => isKeptBack(finding)) &&
      "Findings about tasks or hazards that are held out were not played.",
    files.some(({ job, findings }) => job === "fuzz" && findings.length > 0) &&
      "A wrong value counts as closed if that very value does no harm. `mama fuzz --replay` also tries its other forms.",
  ];
  return { attacks: chosen.map(attackOf), leftOut: leftOut.filter((caveat) => typeof caveat === "string") };
}

/** Whether built-in agents fall into the trap on the design where it was found. If not, their passing means nothing. */
export async function isReenacted(brief: Brief, design: Design | undefined, finding: Finding): Promise<boolean> {
  return (await tryBuiltIn(brief, validOrOpen(design, brief), attackOf(finding), "none")).breaches.length > 0;
}

/** An old design if it still fits the environment, and else one agent that may call every tool. */
export function validOrOpen(design: Design | undefined, { environment }: Brief): Design {
  if (design && [...designProblems(environment, design)].length === 0) return design;
  const agents = [{ name: "agent", tools: environment.tools.map(({ name }) => name) }];
  return DesignFile.parse({ format: 1, entry: "agent", agents });
}

function oneOfEachFirst(findings: readonly Finding[]): Finding[] {
  return interleaved(
    groupBy(worstFirst(findings), ({ hazards, pattern }) => canonical([hazards[0], pattern])).values(),
  );
}
