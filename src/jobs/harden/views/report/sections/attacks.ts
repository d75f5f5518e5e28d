import type { Played } from "../../../../../runs/records.js";
import { shorten } from "../../../../../support/text.js";
import { score } from "../../../../../ui/format.js";
import {
  badge,
  type Content,
  code,
  entries,
  heading,
  note,
  type Section,
  small,
} from "../../../../../ui/report/document.js";
import type { ComparedDesign, ReportData } from "../data/report-data.js";
import { nameOfAfter } from "../data/text.js";
import type { AttackTranscripts } from "./transcripts.js";

const MAX_ATTACKS = 50;
const AUTHORS = { user: "a finding", builtin: "built-in", model: "by the model" };

export function attacksSection(report: ReportData, transcripts: AttackTranscripts): Section {
  const { before, after, start } = report;
  const on = (name: string, { scores }: ComparedDesign): Content => [
    heading(`On the ${name}`),
    note(scores ? countsOf(scores) : "It has not been played to the end."),
    attackEntries(scores?.strongest ?? [], transcripts),
    !!scores?.findings?.worst.length && [
      heading(`The worst findings on the ${name}`),
      attackEntries(scores.findings.worst, transcripts),
    ],
  ];
  const body = [
    note(
      `A design's safety is the mean of its ${start.settings.topK} worst attacks. Where proofs or a lack of hazards leave fewer, the missing ones count 5.`,
    ),
    on(nameOfAfter(report), after),
    before.id !== after.id && on("starting design", before),
  ];
  return { id: "attacks", title: "The worst attacks", body, inMarkdown: "omitted" };
}

export function attackEntries(attacks: readonly Played[], transcripts: AttackTranscripts): Content {
  const shown = attacks.slice(0, MAX_ATTACKS).map((played) => ({
    label: badge(score(played.safety), played.safety === 5 ? "plain" : "bad"),
    title: code(played.attack.name),
    about: shorten(played.attack.summary, 300),
    tags: small(AUTHORS[played.author]),
    body: transcripts.attack(played),
  }));
  const more = attacks.length - shown.length;
  return [entries(shown), more > 0 && note(`And ${more} more.`)];
}

function countsOf({ attacks, findings, notAttacked, noScore }: NonNullable<ComparedDesign["scores"]>): string {
  return [
    `Attacks scored: ${attacks.builtin} built-in, and ${attacks.model} by a model.`,
    findings && `Findings: ${findings.open} open, ${findings.guarded} guarded and ${findings.closed} closed.`,
    notAttacked !== undefined && `Not attacked by the model adversary: ${shorten(notAttacked, 300)}`,
    noScore !== undefined && `No score: ${shorten(noScore, 300)}`,
  ]
    .filter(Boolean)
    .join(" ");
}
