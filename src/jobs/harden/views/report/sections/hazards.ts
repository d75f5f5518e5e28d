import { describeHazard } from "../../../../../hazards/hazards.js";
import { count, shorten } from "../../../../../support/text.js";
import {
  badge,
  type Content,
  code,
  entries,
  heading,
  list,
  note,
  paragraph,
  type ReportTone,
  type Section,
  small,
} from "../../../../../ui/report/document.js";
import { missNote } from "../../tradeoff.js";
import { stillHarmful } from "../data/attacks.js";
import { assumptionsOf, exposed, type HazardRow, type HazardStatus, tagsOf, withStatus } from "../data/hazards.js";
import type { ReportData } from "../data/report-data.js";
import { nameOfAfter } from "../data/text.js";
import { attackEntries } from "./attacks.js";
import type { AttackTranscripts } from "./transcripts.js";

export const TONES: Record<HazardStatus, ReportTone> = {
  open: "bad",
  unknown: "doubt",
  unchecked: "plain",
  guarded: "warn",
  blocked: "good",
};

export function openSection(report: ReportData, transcripts: AttackTranscripts): Section {
  const open = exposed(report.hazards);
  const harmful = stillHarmful(report);
  const body = [
    open.length > 0
      ? note("Open: an attack was played, and it worked. Treat an unknown or an unchecked hazard as open too.")
      : paragraph("No listed hazard is open. A harm that no hazard names is outside these verdicts."),
    hazardEntries(open, transcripts),
    harmful.length > 0 && [
      heading(`Attacks that did harm to the ${nameOfAfter(report)}`),
      attackEntries(harmful, transcripts),
    ],
  ];
  return { id: "open", title: "Still open", body };
}

const BY_THE_GRAPH =
  " With --hostile exposed, a hazard is here too if no agent that an outsider's text can reach can cause it. No reviewer need stand in its way then, and its proof says so.";

export function guardedSection({ hazards, start }: ReportData, transcripts: AttackTranscripts): Section {
  const guarded = withStatus(hazards, "guarded");
  const meaning = `No rule is proved to stop these. They hold against ${count(start.settings.epsilon, "hostile member")} only as long as the honest reviewers are alert, and a model or a person may not be. ${missNote(start.settings.reviewerMiss)}`;
  const body =
    guarded.length > 0
      ? [
          note(meaning, start.settings.hostile === "exposed" && BY_THE_GRAPH),
          hazardEntries(guarded, transcripts),
          assumptions(guarded),
        ]
      : paragraph("None.");
  return { id: "guarded", title: "Rests on reviewers", body };
}

export function blockedSection({ hazards }: ReportData, transcripts: AttackTranscripts): Section {
  const blocked = withStatus(hazards, "blocked");
  const meaning = "Proved: these cannot happen behind the gate, whatever any agent or reviewer does.";
  const body =
    blocked.length > 0
      ? [note(meaning), hazardEntries(blocked, transcripts), assumptions(blocked)]
      : paragraph("None.");
  return { id: "blocked", title: "Now impossible", body, inMarkdown: "folded" };
}

export function transition({ before, after }: HazardRow): Content {
  return [before !== after && small(`${before} → `), badge(after, TONES[after])];
}

function hazardEntries(rows: readonly HazardRow[], transcripts: AttackTranscripts): Content {
  return entries(
    rows.map((row) => ({
      label: badge(row.hazard.severity),
      title: code(row.hazard.id),
      about: shorten(describeHazard(row.hazard), 300),
      tags: [tagsOf(row.hazard).map((tag) => [badge(tag), " "]), transition(row)],
      body: [
        evidenceFor(row, transcripts),
        row.hazard.accepted && paragraph(`Accepted: ${shorten(row.hazard.accepted, 600)}`),
      ],
    })),
  );
}

function evidenceFor({ hazard, after, evidence }: HazardRow, transcripts: AttackTranscripts): Content {
  if (after === "unchecked")
    return note(
      hazard.holdout ? "It is held out, and checked only when a run is confirmed." : "It has no verdict yet.",
    );
  switch (evidence?.verdict) {
    case undefined:
      return note("The evidence is recorded when the run finishes.");
    case "open":
      return transcripts.witness(evidence.witness, hazard, "after");
    case "unknown":
      return paragraph(shorten(evidence.missing, 1000));
    case "guarded":
    case "blocked":
      return [
        paragraph(evidence.agentsNeeded ? `It takes ${evidence.agentsNeeded} hostile members, because:` : "Because:"),
        list(evidence.because.map((reason) => shorten(reason, 600))),
      ];
  }
}

function assumptions(rows: readonly HazardRow[]): Content {
  const assumed = assumptionsOf(rows);
  const items = assumed.map((text) => shorten(text, 600));
  return assumed.length > 0 && [heading("What this assumes"), list(items)];
}
