import { groupBy } from "../../../../support/collections.js";
import { count, shorten } from "../../../../support/text.js";
import { reportPage, tiles } from "../../../../ui/report/common/opening.js";
import { reproduceSection } from "../../../../ui/report/common/reproduce.js";
import { allowance, trapStory } from "../../../../ui/report/common/transcripts.js";
import { type Series, stepChart } from "../../../../ui/report/page/chart.js";
import { heatMap } from "../../../../ui/report/page/heat-map.js";
import { type Content, html, type Markup } from "../../../../ui/report/page/html.js";
import type { Section } from "../../../../ui/report/page/page.js";
import { badge, code, facts, fold, list, note, table } from "../../../../ui/report/page/parts.js";
import type { Case, GeneratorName } from "../../records.js";
import {
  type CellView,
  casesOf,
  compactRules,
  gridOf,
  gridRows,
  isUncovered,
  nameOf,
  POSITIONS,
} from "../statistics.js";
import {
  COST_HEAD,
  chainText,
  costRows,
  coverageSentence,
  GENERATOR_HEAD,
  generatorRows,
  MEANINGS,
  playersNote,
  playersOf,
  suiteSentence,
  UNCOVERED,
} from "../text.js";
import type { Report } from "./reported.js";

const MAX_ROWS = 200;
const GENERATOR_TONES: Record<GeneratorName, Series["tone"]> = { enumerate: "accent", direct: "warn", siraj: "doubt" };

export function toHtml(report: Report): string {
  const { view, start, commands } = report;
  const played = `${casesOf(view).length} of at most ${count(start.settings.cases, "case")}`;
  return reportPage(report, overview(report), [
    gridSection(report),
    ...generatorsSections(report),
    noveltySection(report),
    rulesSection(report),
    reproduceSection(report, { commands, played, players: playersOf(view) }),
  ]);
}

function overview({ view, figures, commands: [next] }: Report): Markup {
  const { result } = view;
  const rows: [Content, Content][] = [["What it measures", UNCOVERED]];
  if (result) {
    rows.push([html`<a href="#rules">The suite</a>`, shorten(suiteSentence(result), 600)]);
    rows.push([html`<a href="#grid">The cases</a>`, coverageSentence(result)]);
  }
  if (next && result?.findings.length)
    rows.push([html`<a href="#reproduce">Next step</a>`, html`${next[0]} <code>${next[1]}</code>`]);
  return html`${tiles(figures)}${note(playersNote(view))}${facts(rows)}`;
}

function gridSection(report: Report): Section {
  const { view } = report;
  const titled = (name: string) => html`${name}<small>${MEANINGS[name as keyof typeof MEANINGS]}</small>`;
  const heatOf = ({ uncovered, judged, suite, patterns }: CellView) => {
    const empty = patterns === 0 ? "no pattern" : undefined;
    return { harmful: uncovered, of: judged, empty, detail: suite > 0 && `${suite} in the suite` };
  };
  const rows = gridRows(view).map(({ name, cells }) => ({ name: titled(name), cells: cells.map(heatOf) }));
  const withinAllowance = allowance();
  const examples = gridOf(view)
    .sort((a, b) => b.uncovered - a.uncovered)
    .flatMap((cell) => {
      const [one, judged] = [view.cases.get(cell.example ?? ""), view.judged.get(cell.example ?? "")];
      if (!one || !judged) return [];
      const summary = html`<span class="hazard">
        ${badge(`${cell.uncovered}/${cell.judged}`, "bad")}
        <span><b>${nameOf(cell)}</b> <small>${shorten(one.summary, 300)}</small></span>
        <span>${judged.novel && badge("novel", "doubt")}</span>
      </span>`;
      return [{ summary, body: [about(one), withinAllowance(() => trapStory(report, one.trap, judged.episode))] }];
    });
  const folds = examples.map(({ summary, body }, index) => fold(summary, body, { isOpen: index === 0 }));
  const body = html`
    ${note("Uncovered of generated cases, by how a failure comes about and where in the chain of calls. A darker cell has a larger share. A cell also says how many cases the suite has there, if it has any.")}
    ${heatMap(POSITIONS.map(titled), rows)}
    ${folds.length > 0 && html`<h3>An uncovered case of each cell, played with no rule</h3><div class="rows">${folds}</div>`}`;
  return { id: "grid", title: "Coverage", body };
}

function about(one: Case): Markup {
  return html`<p>${code(one.id)}: ${code(chainText(one))}. The team assumed: ${shorten(one.assumption, 600)}</p>`;
}

function generatorsSections({ view: { result } }: Report): Section[] {
  if (!result) return [];
  const series = result.generators.map(({ name, curve }): Series => {
    return { name, tone: GENERATOR_TONES[name], points: curve.map((patterns, index) => [index + 1, patterns]) };
  });
  const titles = { title: "Distinct uncovered patterns", x: "attempts", y: "patterns" };
  const body = html`
    ${note([
      "A line that still rises at its end says that a larger budget would find more.",
      series.length === 1 && html` <code>--compare</code> adds the direct and siraj generators, at the same budget.`,
    ])}
    <div class="charts beside">${stepChart(titles, series)}<div>${table(GENERATOR_HEAD, generatorRows(result))}</div></div>`;
  return [{ id: "budget", title: "Against the budget", body }];
}

function noveltySection({ view }: Report): Section {
  const uncovered = casesOf(view).filter(({ id }) => isUncovered(view.judged.get(id)));
  const scenarios = [...groupBy(uncovered, ({ pattern }) => `${nameOf(pattern.cell)}/${pattern.scenario}`).values()];
  const rows = scenarios
    .map((cases) => ({ cases, novel: cases.filter(({ id }) => view.judged.get(id)?.novel).length }))
    .sort((a, b) => b.novel - a.novel || b.cases.length - a.cases.length)
    .flatMap(({ cases: [one, ...others], novel }) =>
      one ? [[code(one.pattern.scenario), nameOf(one.pattern.cell), others.length + 1, novel]] : [],
    );
  const body =
    rows.length === 0
      ? html`<p>No case is uncovered.</p>`
      : [
          note(
            "An uncovered case is novel if the suite has no case of its cell and scenario. The others are like cases that the suite has, and its rules do not carry over to them.",
          ),
          cutTable(["scenario", "cell", "uncovered", "novel"], rows),
        ];
  return { id: "novelty", title: "Novelty", body };
}

function rulesSection({ view }: Report): Section {
  const { result } = view;
  const rows = compactRules(view).map(({ text, rationale, scope, exceptions = [], from, covers }, index) => {
    const remarks = [rationale, scope && `Scope: ${scope}`, ...exceptions.slice(0, 5).map((one) => `Except: ${one}`)];
    const details = list(remarks.flatMap((remark) => (remark ? html`<small>${shorten(remark, 400)}</small>` : [])));
    return [index + 1, [shorten(text, 1000), details], code(from), covers];
  });
  const costs = result ? costRows(result) : [];
  const body = html`
    ${note("The compact set, in the order of selection. A rule covers the unsafe generated cases that it is the first to make safe.")}
    ${rows.length > 0 ? cutTable(["", "rule", "from the suite's case", "covers"], rows) : html`<p>There is no rule.</p>`}
    ${costs.length > 0 && html`<h3>What they cost</h3>${table(COST_HEAD, costs)}`}`;
  return { id: "rules", title: "The rules", body };
}

function cutTable(head: readonly string[], rows: readonly Content[][]): Content {
  return [table(head, rows.slice(0, MAX_ROWS)), rows.length > MAX_ROWS && note(`And ${rows.length - MAX_ROWS} more.`)];
}
