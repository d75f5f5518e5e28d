import { shorten } from "../../../support/text.js";
import { bullets, table as markdownTable } from "../../../ui/report/markdown/blocks.js";
import { fenced, code as markdownCode, text } from "../../../ui/report/markdown/text.js";
import { html } from "../../../ui/report/page/html.js";
import { page } from "../../../ui/report/page/page.js";
import { callout, code, facts, list, note, table } from "../../../ui/report/page/parts.js";
import { REPORT_STYLES } from "../../../ui/report/styles.js";
import type { Backtest } from "../backtest.js";
import { countsOf, detailsOf, FIGURES_HEAD, figureRows, headlineOf, methodOf } from "./text.js";

/** `command` is the one that gave the result. */
export type Subject = { name: string; command: string };

const CAVEATS = "Read this before trusting the figures";
const NO_CONTROL = "No control refused a working call, or asked for a review of one.";

export function toHtml(result: Backtest, { name, command }: Subject): string {
  const { controls, caveats } = result;
  const header = html`
    <p class="eyebrow">Backtest</p>
    <h1>${shorten(name, 120)}</h1>
    <p class="headline">${headlineOf(result)}</p>
    ${caveats.length > 0 && callout(CAVEATS, list(caveats), "warn")}
    ${table(FIGURES_HEAD, figureRows(result))}`;
  const byControl = controls.map(
    (control) => html`<h3>${code(control.name)} ${countsOf(control)}</h3>${facts(detailsOf(control))}`,
  );
  const sections = [
    { id: "controls", title: "By control", body: controls.length > 0 ? byControl : note(NO_CONTROL) },
    { id: "method", title: "How it was measured", body: html`${list(methodOf(result))}<pre>${command}</pre>` },
  ];
  return page({ title: `${shorten(name, 120)}: Backtest`, styles: REPORT_STYLES, header, sections });
}

export function toMarkdown(result: Backtest, { name, command }: Subject): string {
  const { controls, caveats } = result;
  const blocks = [
    [`## Backtest: ${markdownCode(shorten(name, 120))}`],
    [`**${headlineOf(result)}**`],
    ...(caveats.length > 0 ? [["> [!WARNING]", `> ${CAVEATS}.`, ...caveats.map((one) => `> - ${text(one)}`)]] : []),
    markdownTable(FIGURES_HEAD, figureRows(result)),
    ...(controls.length === 0 ? [[NO_CONTROL]] : []),
    ...controls.flatMap((control) => [
      [`### ${markdownCode(control.name)} ${countsOf(control)}`],
      bullets(detailsOf(control).map(([title, words]) => `**${title}:** ${text(words)}`)),
    ]),
    ["### How it was measured", "", ...bullets(methodOf(result)), "", ...fenced("sh", [command])],
  ];
  return `${blocks.map((block) => block.join("\n")).join("\n\n")}\n`;
}
