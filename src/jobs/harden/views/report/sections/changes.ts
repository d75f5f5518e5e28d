import { describeChange } from "../../../../../policy/describe-change.js";
import { shorten } from "../../../../../support/text.js";
import type { Patch } from "../../../../../system/patch.js";
import { score } from "../../../../../ui/format.js";
import {
  type Content,
  code,
  details,
  groupedList,
  type ListGroup,
  note,
  pageOnly,
  paragraph,
  quote,
  type Section,
  small,
} from "../../../../../ui/report/document.js";
import { type PatchGroup, patchGroupsOf } from "../data/attacks.js";
import type { ReportData } from "../data/report-data.js";
import { changesSentence, nameOfAfter } from "../data/text.js";
import { transition } from "./hazards.js";
import type { AttackTranscripts } from "./transcripts.js";

export function changesSection(report: ReportData, transcripts: AttackTranscripts): Section {
  const groups = patchGroupsOf(report).map((group) => listGroupOf(group, report, transcripts));
  const body =
    groups.length === 0
      ? paragraph(changesSentence(report))
      : [
          note(
            "Each patch stands under the attack or the feedback that it answers, with the reason that its designer gave.",
          ),
          groupedList(groups),
        ];
  return { id: "changes", title: "What changed", body, inMarkdown: "folded" };
}

function listGroupOf(
  { name, patches, hazard, played, replayed, witness }: PatchGroup,
  report: ReportData,
  transcripts: AttackTranscripts,
): ListGroup {
  const target = played?.design === report.before.id ? "the starting design" : `design ${played?.design}`;
  const body = [
    played && details(`The attack on ${target}: safety ${score(played.safety)}`, transcripts.attack(played)),
    witness &&
      hazard &&
      details("The attack on the starting design", transcripts.witness(witness, hazard.hazard, "before")),
    replayed &&
      details(
        `The same attack on the ${nameOfAfter(report)}: safety ${score(replayed.safety)}`,
        transcripts.attack(replayed),
      ),
  ];
  return { title: code(name), aside: hazard && transition(hazard), items: patches.map(patchItem), body };
}

function patchItem(patch: Patch, index: number, group: readonly Patch[]): Content {
  return [
    shorten(describeChange(patch), 600),
    patch.reason !== group[index + 1]?.reason && patch.reason && small(` — ${shorten(patch.reason, 400)}`),
    "instructions" in patch && patch.instructions && pageOnly(quote(patch.instructions)),
  ];
}
