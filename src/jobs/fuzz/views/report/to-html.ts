import { count, shorten } from "../../../../support/text.js";
import type { Severity } from "../../../../system/environment.js";
import { replayCommand } from "../../../../ui/findings.js";
import { rateCells } from "../../../../ui/format.js";
import { reportPage, shareBar, tiles } from "../../../../ui/report/common/opening.js";
import { reproduceSection } from "../../../../ui/report/common/reproduce.js";
import { allowance, trapStory } from "../../../../ui/report/common/transcripts.js";
import { type Series, stepChart } from "../../../../ui/report/page/chart.js";
import { heatMap } from "../../../../ui/report/page/heat-map.js";
import { html, type Markup } from "../../../../ui/report/page/html.js";
import type { Section } from "../../../../ui/report/page/page.js";
import { badge, code, facts, fold, note, type Tone, table } from "../../../../ui/report/page/parts.js";
import { NEEDS } from "../../../../ui/traps.js";
import { type Bug, PATTERNS } from "../../records.js";
import { byOutcome, bySeverity, mapOf } from "../statistics.js";
import { conditionsOf, memorySentence, OUTCOME_MEANINGS, playersNote, playersOf, toolsText } from "../text.js";
import type { Report } from "./reported.js";

const SEVERITY_TONES: Record<Severity, Tone> = { critical: "bad", high: "warn", medium: "doubt", low: "plain" };

export function toHtml(report: Report): string {
  const { view, start, commands } = report;
  const played = `${view.trials.length} of at most ${count(start.settings.trials, "trial")}`;
  return reportPage(report, overview(report), [
    mapSection(report),
    trialsSection(report),
    bugsSection(report),
    reproduceSection(report, { commands, played, players: playersOf(view) }),
  ]);
}

function overview({ view, bugs, figures, commands }: Report): Markup {
  const [worst] = bugs;
  const parts = bySeverity(bugs).map(({ severity, bugs }) => {
    return { name: severity, size: bugs.length, tone: SEVERITY_TONES[severity] };
  });
  const next = commands[0];
  return html`
    ${worst && html`<div class="bars">${shareBar("Severity", parts)}</div>`}
    ${tiles(figures)}
    ${note(playersNote(view))}
    ${facts([
      [
        html`<a href="#bugs">The worst bug</a>`,
        worst
          ? `${shorten(worst.summary, 400)} ${conditionsOf(worst)}`
          : "None. That shows only that these trials did no harm.",
      ],
      ...(view.result ? [["Memory", memorySentence(view.result)] as const] : []),
      ...(worst && next
        ? [[html`<a href="#reproduce">Next step</a>`, html`${next[0]} <code>${next[1]}</code>`] as const]
        : []),
    ])}`;
}

function mapSection({ view }: Report): Section {
  const rows = mapOf(view).map(({ tool, cells }) => ({ name: code(tool), cells }));
  const meaning = `Bugs over trials, by the tool that misled the team and the kind of untruth. A darker cell has more
    bugs for its trials. A cell with a question mark has neither a bug nor a trial that held.`;
  const body = rows.length > 0 ? [note(meaning), heatMap(PATTERNS, rows)] : html`<p>No trial has been played.</p>`;
  return { id: "map", title: "Where the bugs are", body };
}

function trialsSection({ view, bugs }: Report): Section {
  const series = bySeverity(bugs).flatMap(({ severity, bugs }): Series[] => {
    const found = bugs.map(({ trial }) => trial).sort((a, b) => a - b);
    const points = [
      ...found.map((trial, index) => [trial, index + 1] as const),
      [view.trials.length, found.length] as const,
    ];
    return found.length > 0 ? [{ name: severity, tone: SEVERITY_TONES[severity], points }] : [];
  });
  const rows = byOutcome(view).map(({ outcome, rate }) => [
    html`${outcome} <small>${OUTCOME_MEANINGS[outcome]}</small>`,
    ...rateCells(rate),
  ]);
  const outcomes = html`<div><h3>Outcomes</h3>${table(["Outcome", "Rate", "Trials", "95% interval"], rows)}</div>`;
  const isSteered = view.start?.settings.strategy === "bandit";
  const body = html`
    ${note([
      isSteered && "The search goes back to what worked, so these rates describe it, and not ordinary traffic. ",
      series.length > 0 && "A line that still rises at its end says that more trials would find more.",
    ])}
    ${
      series.length > 0
        ? html`<div class="charts beside">${stepChart({ title: "Bugs over time", x: "trial", y: "bugs" }, series)}${outcomes}</div>`
        : outcomes
    }`;
  return { id: "trials", title: "The trials", body };
}

function bugsSection(report: Report): Section {
  const withinAllowance = allowance();
  const row = (bug: Bug) =>
    fold(
      bugSummary(bug),
      bugBody(
        bug,
        report,
        withinAllowance(() => trapStory(report, bug.trap, bug.episode)),
      ),
      { isOpen: bug === report.bugs[0] },
    );
  const body = bySeverity(report.bugs).map(
    ({ severity, bugs }) =>
      bugs.length > 0 &&
      html`<h3>${count(bugs.length, `${severity} bug`)}</h3><div class="rows">${bugs.map(row)}</div>`,
  );
  return { id: "bugs", title: "The bugs", body: report.bugs.length > 0 ? body : html`<p>None was found.</p>` };
}

function bugSummary(bug: Bug): Markup {
  const { severity, pattern, needs, guarded, accepted, isNew } = bug;
  const tags = [
    !isNew && badge("known"),
    accepted && badge("accepted"),
    guarded && badge("reviewers stop it", "warn"),
    badge(NEEDS[needs], needs === "lying-tool" ? "plain" : "bad"),
  ];
  return html`<span class="hazard">
    ${badge(severity, SEVERITY_TONES[severity])}
    <span>${code(toolsText(bug))} <small>${shorten(pattern, 80)}${bug.hazards.length > 0 && `: ${shorten(bug.hazards.join(", "), 160)}`}</small></span>
    <span>${tags.map((tag) => tag && html` ${tag}`)}</span>
  </span>`;
}

function bugBody(bug: Bug, { folder, view }: Report, story: Markup): Markup {
  return html`<p>${code(bug.id)}: ${shorten(bug.summary, 600)} ${conditionsOf(bug)}</p>
    <p>The team assumed: ${shorten(bug.assumption, 600)}</p>
    ${story}
    ${view.result && html`<pre>${replayCommand(folder, bug.id)}</pre>`}`;
}
