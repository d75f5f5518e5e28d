import { html } from "./markup.js";

/** Colours, type and plain elements. The dark colours are for screens only, so that paper is always light. */
export const BASE_STYLES = html`
:root {
  color-scheme: light;
  --page: #fff; --panel: #f6f7f9; --line: #dde1e7; --ink: #18202c; --soft: #566072; --accent: #2456c9;
  --good: #14703f; --warn: #8f5a00; --bad: #b8232c; --doubt: #7040b8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    color-scheme: dark;
    --page: #10141b; --panel: #181e28; --line: #2d3644; --ink: #e5e9f0; --soft: #9da8b9; --accent: #86aeff;
    --good: #5ccb8d; --warn: #e8b14e; --bad: #ff8a8a; --doubt: #c2a1f7;
  }
}
* { box-sizing: border-box; }
.good { --tone: var(--good); }
.warn { --tone: var(--warn); }
.bad { --tone: var(--bad); }
.doubt { --tone: var(--doubt); }
.plain { --tone: var(--soft); }

body {
  max-width: 1120px; margin: 0 auto; padding: 40px 32px; background: var(--page); color: var(--ink);
  font: 15px/1.5 -apple-system, BlinkMacSystemFont, "Segoe UI", Inter, Roboto, "Helvetica Neue", Arial, sans-serif;
  overflow-wrap: anywhere;
}
h1 { margin: 2px 0 4px; font-size: 32px; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 0 0 8px; font-size: 21px; letter-spacing: -0.01em; }
h3 { margin: 24px 0 8px; font-size: 15px; }
p, ul { margin: 8px 0; }
ul { padding-left: 20px; }
li + li { margin-top: 3px; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
code, pre { font: 0.9em/1.5 var(--mono); }
pre { margin: 6px 0 14px; padding: 10px 14px; border-radius: 8px; background: var(--panel); white-space: pre-wrap; }
blockquote { margin: 6px 0; padding: 2px 12px; border-left: 3px solid var(--line); color: var(--soft); overflow: hidden; }
section { margin-top: 48px; }
nav { display: flex; flex-wrap: wrap; gap: 4px 20px; margin-top: 28px; font-size: 14px; }
footer { margin-top: 48px; padding-top: 14px; border-top: 1px solid var(--line); color: var(--soft); font-size: 13px; }
.eyebrow { margin: 0; color: var(--soft); font-size: 12px; font-weight: 600; letter-spacing: 0.08em; text-transform: uppercase; }
.note, figcaption, small { color: var(--soft); font-size: 13.5px; }
.scroll { overflow-x: auto; }

.badge {
  display: inline-block; padding: 0 8px; border-radius: 10px; color: var(--tone); white-space: nowrap;
  background: color-mix(in srgb, var(--tone) 12%, transparent); font-size: 12px; font-weight: 600; line-height: 20px;
}
.callout {
  margin: 16px 0; padding: 12px 16px 6px; border-left: 4px solid var(--tone); border-radius: 0 8px 8px 0;
  background: color-mix(in srgb, var(--tone) 9%, transparent);
}
.callout > strong { color: var(--tone); }
.callout > p, .callout > ul { margin-top: 4px; }

summary { cursor: pointer; }
summary::marker { color: var(--soft); }
.folded { padding: 2px 0 8px 18px; }
.rows { margin: 12px 0; border: 1px solid var(--line); border-radius: 10px; }
.rows > * { padding: 8px 14px; }
.rows > * + * { border-top: 1px solid var(--line); }

table { width: 100%; margin: 8px 0; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: break-word; }
th { color: var(--soft); font-size: 12.5px; }
.definitions { margin: 16px 0; border-top: 1px solid var(--line); }
.definitions > div { display: grid; grid-template-columns: 210px minmax(0, 1fr); gap: 0 16px; padding: 9px 0; border-bottom: 1px solid var(--line); }
dt { font-weight: 600; }
dd { margin: 0; }

figure { min-width: 0; margin: 0; }
figure h3 { margin: 0 0 6px; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(210px, 1fr)); gap: 20px; margin: 18px 0; }
.chart svg { display: block; width: 100%; max-width: 440px; }
.chart text { fill: var(--soft); font-size: 12px; }
.chart .grid { stroke: var(--line); }

@media screen and (max-width: 720px) {
  body { padding: 24px 16px; }
  h1 { font-size: 26px; }
  .definitions > div, .charts { grid-template-columns: minmax(0, 1fr); }
  .folded { padding-left: 0; }
  td { min-width: 72px; }
}
@page { margin: 14mm; }
@media print {
  body { max-width: none; padding: 0; font-size: 12.5px; print-color-adjust: exact; }
  table, .note, figcaption, small { font-size: 11.5px; }
  nav { display: none; }
  a { color: inherit; }
  section { margin-top: 28px; }
  h2, h3, h2 + .note { break-after: avoid; }
  figure, tr, pre, summary, .callout, .definitions > div { break-inside: avoid; }
  .scroll { overflow: visible; }
}
`;
