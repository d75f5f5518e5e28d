import { describeChange } from "../../../../../policy/describe-change.js";
import { shorten } from "../../../../../support/text.js";
import type { Patch } from "../../../../../system/patch.js";
import { score } from "../../../../../ui/format.js";
import { html, type Markup } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { code, fold, list, note, quote } from "../../../../../ui/report/page/parts.js";
import { type Answer, answersOf } from "../facts/attacks.js";
import type { Report } from "../facts/report.js";
import { changesSentence, nameOfAfter } from "../facts/wording.js";
import { transition } from "./hazards.js";
import type { Teller } from "./transcripts.js";

export function changesSection(report: Report, tell: Teller): Section {
  const answers = answersOf(report).map((answer) => answerBlock(answer, report, tell));
  const body =
    answers.length === 0
      ? html`<p>${changesSentence(report)}</p>`
      : html`${note("Each patch stands under the attack or the feedback that it answers, with the reason that its designer gave.")}
        <div class="rows">${answers}</div>`;
  return { id: "changes", title: "What changed", body };
}

function answerBlock(
  { name, patches, hazard, played, replayed, witness }: Answer,
  report: Report,
  tell: Teller,
): Markup {
  const target = played?.design === report.before.id ? "the starting design" : `design ${played?.design}`;
  return html`<div class="change">
    <h3>${code(name)} ${hazard && transition(hazard)}</h3>
    ${list(patches.map(patchItem))}
    ${played && fold(`The attack on ${target}: safety ${score(played.safety)}`, tell.attack(played))}
    ${witness && hazard && fold("The attack on the starting design", tell.witness(witness, hazard.hazard))}
    ${
      replayed &&
      fold(`The same attack on the ${nameOfAfter(report)}: safety ${score(replayed.safety)}`, tell.attack(replayed))
    }
  </div>`;
}

function patchItem(patch: Patch): Markup {
  return html`${shorten(describeChange(patch), 600)}
    ${patch.reason && html`<small>— ${shorten(patch.reason, 400)}</small>`}
    ${"instructions" in patch && patch.instructions && quote(patch.instructions)}`;
}
