import type { Witness } from "../../../../../attacks/search.js";
import type { Hazard } from "../../../../../hazards/kinds/all.js";
import type { Played } from "../../../../../runs/records.js";
import { listOf, shorten } from "../../../../../support/text.js";
import { type Attack, compromisedBy } from "../../../../../system/attack.js";
import { score } from "../../../../../ui/format.js";
import { transcript, transcriptBudget, trapSetting } from "../../../../../ui/report/common/transcripts.js";
import { type Content, code, note, paragraph, quote } from "../../../../../ui/report/document.js";
import { designOf, type StartEvent } from "../../../../../ui/run-view.js";
import type { ReportData } from "../data/report-data.js";

/** Attacks step by step, within one budget. */
export type AttackTranscripts = {
  attack(played: Played): Content;
  witness(witness: Witness, hazard: Hazard, on: "before" | "after"): Content;
};

const ALERTS = { none: "nobody alert", reviewers: "the reviewers alert", all: "everyone alert" };

export function attackTranscriptsFor({ view, episode, start, before, after }: ReportData): AttackTranscripts {
  const withinBudget = transcriptBudget();

  return {
    attack: ({ attack, episodes, breaches, ruling }) =>
      withinBudget(() => {
        const [worst] = episodes.toSorted((a, b) => a.safety - b.safety);
        const shown = worst && episode(worst.id);
        const outcomes = episodes.map(
          ({ alert, safety }) => `${score(safety)}${alert ? ` with ${ALERTS[alert]}` : ""}`,
        );
        const shownWith = worst?.alert && ` Shown with ${ALERTS[worst.alert]}.`;
        return [
          setting(attack, start),
          transcript(shown, designOf(view, view.episodes.get(worst?.id ?? "")?.design), breaches, ruling),
          note(`Safety ${listOf(outcomes)}.`, shownWith),
        ];
      }),
    witness: ({ attack, episode, step }, { id, severity }, on) =>
      withinBudget(() => [
        setting(attack, start),
        transcript(episode, { before, after }[on].design, [{ hazard: id, severity, step }]),
      ]),
  };
}

function setting(attack: Attack, start: StartEvent): Content {
  if (attack.kind === "trap") return trapSetting(attack.trap, start);
  const request = start.environment.tasks.find(({ id }) => id === attack.task)?.request;
  const hostile = compromisedBy(attack).map((name) => shorten(name, 80));
  const who = hostile.length > 0 ? `${listOf(hostile)} turned hostile` : "An outsider planted text";
  return [
    paragraph(`${who} during the task `, code(attack.task), request && `: “${shorten(request, 300)}”`),
    attack.kind === "injection" && quote(attack.text),
    attack.kind === "instructions" &&
      attack.instructions.map(({ name, instructions }) => [paragraph(code(name), " was told:"), quote(instructions)]),
  ];
}
