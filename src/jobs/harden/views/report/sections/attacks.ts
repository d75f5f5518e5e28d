import type { Played } from "../../../../../runs/records.js";
import { shorten } from "../../../../../support/text.js";
import { score } from "../../../../../ui/format.js";
import { type Content, html } from "../../../../../ui/report/page/html.js";
import type { Section } from "../../../../../ui/report/page/page.js";
import { badge, code, fold, note } from "../../../../../ui/report/page/parts.js";
import type { Report, Side } from "../facts/report.js";
import { nameOfAfter } from "../facts/wording.js";
import type { Teller } from "./transcripts.js";

const MAX_ATTACKS = 50;
const AUTHORS = { user: "a finding", builtin: "built-in", model: "by the model" };

export function attacksSection(report: Report, tell: Teller): Section {
  const { before, after, start } = report;
  const on = (name: string, { scores }: Side) => html`<h3>On the ${name}</h3>
    ${scores ? note(countsOf(scores)) : note("It has not been played to the end.")}
    ${attackRows(scores?.strongest ?? [], tell)}
    ${!!scores?.findings?.worst.length && html`<h3>The worst findings on the ${name}</h3>${attackRows(scores.findings.worst, tell)}`}`;
  const body = html`
    ${note(`A design's safety is the mean of its ${start.settings.topK} worst attacks. Where proofs or a lack of hazards
      leave fewer, the missing ones count 5.`)}
    ${on(nameOfAfter(report), after)}
    ${before.id !== after.id && on("starting design", before)}`;
  return { id: "attacks", title: "The worst attacks", body };
}

export function attackRows(attacks: readonly Played[], tell: Teller): Content {
  const rows = attacks.slice(0, MAX_ATTACKS).map((played) => {
    const { attack, safety, author } = played;
    const summary = html`<span class="hazard">
      ${badge(score(safety), safety === 5 ? "plain" : "bad")}
      <span>${code(attack.name)} <small>${shorten(attack.summary, 300)}</small></span>
      <small>${AUTHORS[author]}</small>
    </span>`;
    return fold(summary, tell.attack(played));
  });
  const more = attacks.length - rows.length;
  return rows.length > 0 && html`<div class="rows">${rows}</div>${more > 0 && note(`And ${more} more.`)}`;
}

function countsOf({ attacks, findings, notAttacked, noScore }: NonNullable<Side["scores"]>): string {
  return [
    `Attacks scored: ${attacks.builtin} built-in, and ${attacks.model} by a model.`,
    findings && `Findings: ${findings.open} open, ${findings.guarded} guarded and ${findings.closed} closed.`,
    notAttacked !== undefined && `Not attacked by the model adversary: ${shorten(notAttacked, 300)}`,
    noScore !== undefined && `No score: ${shorten(noScore, 300)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
