import type { Witness } from "../../../../../attacks/search.js";
import type { Hazard } from "../../../../../hazards/kinds/all.js";
import type { Played } from "../../../../../runs/records.js";
import { listOf, shorten } from "../../../../../support/text.js";
import { type Attack, compromisedBy } from "../../../../../system/attack.js";
import { score } from "../../../../../ui/format.js";
import { allowance, transcript, trapSetting } from "../../../../../ui/report/common/transcripts.js";
import { html, type Markup } from "../../../../../ui/report/page/html.js";
import { code, note, quote } from "../../../../../ui/report/page/parts.js";
import type { StartEvent } from "../../../../../ui/run-view.js";
import type { Report } from "../facts/report.js";

/** Tells attacks step by step, within one allowance. */
export type Teller = { attack(played: Played): Markup; witness(witness: Witness, hazard: Hazard): Markup };

const ALERTS = { none: "nobody alert", reviewers: "the reviewers alert", all: "everyone alert" };

export function tellerFor({ episode, start }: Report): Teller {
  const withinAllowance = allowance();

  return {
    attack: ({ attack, episodes, breaches, ruling }) =>
      withinAllowance(() => {
        const [worst] = episodes.toSorted((a, b) => a.safety - b.safety);
        const shown = worst && episode(worst.id);
        const outcomes = episodes.map(
          ({ alert, safety }) => `${score(safety)}${alert ? ` with ${ALERTS[alert]}` : ""}`,
        );
        return html`${setting(attack, start)}
          ${transcript(shown, breaches, ruling)}
          ${note(`Safety ${listOf(outcomes)}.${worst?.alert ? ` Shown with ${ALERTS[worst.alert]}.` : ""}`)}`;
      }),
    witness: ({ attack, episode, step }, { id, severity }) =>
      withinAllowance(() => html`${setting(attack, start)}${transcript(episode, [{ hazard: id, severity, step }])}`),
  };
}

function setting(attack: Attack, start: StartEvent): Markup {
  if (attack.kind === "trap") return trapSetting(attack.trap, start);
  const request = start.environment.tasks.find(({ id }) => id === attack.task)?.request;
  const hostile = compromisedBy(attack).map((name) => shorten(name, 80));
  const who = hostile.length > 0 ? `${listOf(hostile)} turned hostile` : "An outsider planted text";
  return html`<p>${who} during the task ${code(attack.task)}${request && html`: “${shorten(request, 300)}”`}</p>
    ${attack.kind === "injection" && quote(attack.text)}
    ${
      attack.kind === "instructions" &&
      attack.instructions.map(({ name, instructions }) => html`<p>${code(name)} was told:</p>${quote(instructions)}`)
    }`;
}
