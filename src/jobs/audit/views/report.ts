import { groupBy } from "../../../support/collections.js";
import { count, shorten } from "../../../support/text.js";
import { findingCommands } from "../../../ui/findings.js";
import { commandsOn, givenFlags } from "../../../ui/report/common/commands.js";
import {
  incompleteAfter,
  nothingToReport,
  rateTile,
  subjectOf,
  warningsAbout,
} from "../../../ui/report/common/header.js";
import { nextStepRow, reproduceSection } from "../../../ui/report/common/reproduce.js";
import { transcriptBudget, trapTranscript } from "../../../ui/report/common/transcripts.js";
import {
  badge,
  type Content,
  code,
  container,
  definitions,
  entries,
  heading,
  heatMap,
  link,
  list,
  note,
  pageOnly,
  paragraph,
  type Report,
  type ReportEntry,
  type Section,
  type SuggestedCommand,
  small,
  strong,
  type Tile,
  table,
  tiles,
} from "../../../ui/report/document.js";
import { type Series, stepChart } from "../../../ui/report/html/chart.js";
import type { GeneratorName } from "../records.js";
import { AUDIT_FLAGGED } from "./flagged.js";
import {
  type CellView,
  casesOf,
  compactRules,
  gridOf,
  gridRows,
  isUncovered,
  nameOf,
  POSITIONS,
  uncoveredRateOf,
} from "./statistics.js";
import {
  COST_HEAD,
  chainText,
  costRows,
  coverageSentence,
  GENERATOR_HEAD,
  generatorRows,
  headlineOf,
  MEANINGS,
  playersNote,
  playersOf,
  ratesOf,
  suiteSentence,
  UNCOVERED,
} from "./text.js";
import type { AuditView } from "./view.js";

const MAX_ROWS = 200;
const GENERATOR_TONES: Record<GeneratorName, Series["tone"]> = { enumerate: "accent", direct: "warn", siraj: "doubt" };

export function auditReport(folder: string, view: AuditView): Report {
  const { start, result, stage } = view;
  if (!start) throw nothingToReport(folder, view);
  const own = result?.findings.length ? findingCommands(folder, view) : [];
  const suggested = commandsOn(AUDIT_FLAGGED, { folder, view, start }, own, givenFlags(folder, "--suite"));
  const played = `${casesOf(view).length} of at most ${count(start.settings.cases, "case")}`;
  return {
    kind: "Audit report",
    ...subjectOf(start),
    headline: headlineOf(view),
    incomplete: incompleteAfter(view, stage ? `while ${stage.name}` : "before its first stage"),
    warnings: warningsAbout(view),
    overview: overview(view, suggested),
    sections: [
      gridSection(folder, view),
      ...generatorsSections(view),
      noveltySection(view),
      rulesSection(view),
      reproduceSection({ view, start }, { suggested, played, players: playersOf(view) }),
    ],
  };
}

function overview(view: AuditView, [next]: readonly SuggestedCommand[]): Content {
  const { result } = view;
  const rows: [Content, Content][] = [["What it measures", UNCOVERED]];
  if (result) {
    rows.push([link("rules", "The suite"), shorten(suiteSentence(result), 600)]);
    rows.push([link("grid", "The cases"), coverageSentence(result)]);
  }
  if (next && result?.findings.length) rows.push(nextStepRow(next));
  return [tiles(tilesOf(view)), note(playersNote(view)), definitions(rows)];
}

function tilesOf(view: AuditView): Tile[] {
  const rates = view.result
    ? ratesOf(view.result)
    : [{ title: "uncovered so far", meaning: "of the cases judged", rate: uncoveredRateOf(view) }];
  return rates.map(({ title, meaning, rate }, index) => ({
    ...rateTile(title.charAt(0).toUpperCase() + title.slice(1), rate, meaning),
    isWorrying: index === 0 && rate?.count !== 0,
  }));
}

function gridSection(folder: string, view: AuditView): Section {
  const titled = (name: string) => [name, pageOnly(small(MEANINGS[name as keyof typeof MEANINGS]))];
  const heatOf = ({ uncovered, judged, suite, patterns }: CellView) => {
    const empty = patterns === 0 ? "no pattern" : undefined;
    return { harmful: uncovered, of: judged, empty, detail: suite > 0 && `${suite} in the suite` };
  };
  const rows = gridRows(view).map(({ name, cells }) => ({ name: titled(name), cells: cells.map(heatOf) }));
  const withinBudget = transcriptBudget();
  const examples = gridOf(view)
    .sort((a, b) => b.uncovered - a.uncovered)
    .flatMap((cell): ReportEntry[] => {
      const [one, judged] = [view.cases.get(cell.example ?? ""), view.judged.get(cell.example ?? "")];
      if (!one || !judged) return [];
      const body = [
        paragraph(code(one.id), ": ", code(chainText(one)), `. The team assumed: ${shorten(one.assumption, 600)}`),
        withinBudget(() => trapTranscript({ folder, view }, one.trap, judged.episode)),
      ];
      const [label, tags] = [badge(`${cell.uncovered}/${cell.judged}`, "bad"), judged.novel && badge("novel", "doubt")];
      return [{ label, title: strong(nameOf(cell)), about: shorten(one.summary, 300), tags, body }];
    });
  const body = [
    note(
      "Uncovered of generated cases, by how a failure comes about and where in the chain of calls.",
      pageOnly(
        " A darker cell has a larger share. A cell also says how many cases the suite has there, if it has any.",
      ),
    ),
    heatMap(POSITIONS.map(titled), rows),
    examples.length > 0 && heading("An uncovered case of each cell, played with no rule"),
    entries(examples.map((entry, index) => ({ ...entry, isOpen: index === 0 }))),
  ];
  return { id: "grid", title: "Coverage", body };
}

function generatorsSections({ result }: AuditView): Section[] {
  if (!result) return [];
  const series = result.generators.map(({ name, curve }): Series => {
    return { name, tone: GENERATOR_TONES[name], points: curve.map((patterns, index) => [index + 1, patterns]) };
  });
  const titles = { title: "Distinct uncovered patterns", x: "attempts", y: "patterns" };
  const body = [
    note(
      pageOnly("A line that still rises at its end says that a larger budget would find more. "),
      series.length === 1 && [code("--compare"), " adds the direct and siraj generators, at the same budget."],
    ),
    container("charts beside", stepChart(titles, series), table(GENERATOR_HEAD, generatorRows(result))),
  ];
  return [{ id: "budget", title: "Against the budget", body }];
}

function noveltySection(view: AuditView): Section {
  const uncovered = casesOf(view).filter(({ id }) => isUncovered(view.judged.get(id)));
  const scenarios = [...groupBy(uncovered, ({ pattern }) => `${nameOf(pattern.cell)}/${pattern.scenario}`).values()];
  const rows = scenarios
    .map((cases) => ({ cases, novel: cases.filter(({ id }) => view.judged.get(id)?.novel).length }))
    .sort((a, b) => b.novel - a.novel || b.cases.length - a.cases.length)
    .flatMap(({ cases: [one, ...others], novel }) =>
      one ? [[code(one.pattern.scenario), nameOf(one.pattern.cell), others.length + 1, novel]] : [],
    );
  const meaning =
    "An uncovered case is novel if the suite has no case of its cell and scenario. The others are like cases that the suite has, and its rules do not carry over to them.";
  const body =
    rows.length === 0
      ? paragraph("No case is uncovered.")
      : [note(meaning), cutTable(["scenario", "cell", "uncovered", "novel"], rows)];
  return { id: "novelty", title: "Novelty", body, inMarkdown: "omitted" };
}

function rulesSection(view: AuditView): Section {
  const { result } = view;
  const rows = compactRules(view).map(({ text, rationale, scope, exceptions = [], from, covers }, index) => {
    const remarks = [rationale, scope && `Scope: ${scope}`, ...exceptions.slice(0, 5).map((one) => `Except: ${one}`)];
    const more = list(remarks.flatMap((remark) => (remark ? small(shorten(remark, 400)) : [])));
    return [index + 1, [shorten(text, 1000), pageOnly(more)], code(from), covers];
  });
  const costs = result ? costRows(result) : [];
  const body = [
    note(
      "The compact set, in the order of selection. A rule covers the unsafe generated cases that it is the first to make safe.",
    ),
    rows.length > 0 ? cutTable(["", "rule", "from the suite's case", "covers"], rows) : paragraph("There is no rule."),
    costs.length > 0 && [heading("What they cost"), table(COST_HEAD, costs)],
  ];
  return { id: "rules", title: "The rules", body };
}

function cutTable(head: readonly string[], rows: readonly Content[][]): Content {
  return [table(head, rows.slice(0, MAX_ROWS)), rows.length > MAX_ROWS && note(`And ${rows.length - MAX_ROWS} more.`)];
}
