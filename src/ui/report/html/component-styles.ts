import { html } from "./markup.js";

/** Tiles, entries, transcripts, graphs and charts. */
export const COMPONENT_STYLES = html`
.headline { margin: 22px 0 14px; font-size: 22px; font-weight: 600; line-height: 1.35; letter-spacing: -0.01em; }
.bars { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 10px 14px; align-items: start; font-size: 13px; }
.bars > span { color: var(--soft); line-height: 14px; }
.bars svg { display: block; width: 100%; height: 14px; margin-bottom: 2px; border-radius: 4px; }
.bars rect { fill: var(--tone); stroke: var(--page); stroke-width: 2; }
.bars rect.warn { fill: #dd9f2b; }
.bars b { margin-right: 14px; color: var(--tone); font-weight: 600; white-space: nowrap; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(125px, 1fr)); gap: 10px; margin: 18px 0 10px; }
.tile { display: flex; flex-direction: column; padding: 10px 14px; border: 1px solid var(--line); border-radius: 10px; break-inside: avoid; }
.tile > :last-child { margin-top: auto; }
.tile > span { font-size: 13px; font-weight: 600; }
.tile b { font-size: 26px; line-height: 1.3; letter-spacing: -0.02em; }
.three { margin-bottom: 20px; }
.three .tile b { font-size: 34px; }
.tile.bad { border-color: var(--bad); }
.tile.bad b { color: var(--bad); }

.entry { display: inline-grid; grid-template-columns: 70px minmax(0, 1fr) auto; gap: 0 10px; width: calc(100% - 20px); align-items: baseline; }
.entry > :first-child { justify-self: start; }
.entry code, .group h3 code { font-weight: 600; }
.entry small { margin-left: 6px; }
.group { break-inside: avoid; }
.group h3 { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 2px 12px; margin: 2px 0; font-weight: 400; }
.group > ul { margin: 4px 0; }
.group > details > summary { color: var(--accent); font-size: 13.5px; }

.transcript { margin: 8px 0; padding: 8px 0; border-radius: 8px; background: var(--panel); font: 12.5px/1.5 var(--mono); list-style: none; }
.transcript li { margin: 0; padding: 1px 12px; border-left: 3px solid transparent; overflow: hidden; }
.transcript :is(.result, .altered, .review, .refused, .harm) { padding-left: 32px; }
.transcript :is(.talk, .result, .gap) { color: var(--soft); }
.transcript .turn { margin-top: 4px; border-top: 1px solid var(--line); color: var(--accent); font-weight: 600; }
.transcript .handoff { color: var(--accent); font-weight: 600; }
.transcript .review { color: var(--accent); }
.transcript .refused { --tone: var(--good); }
.transcript .harm { --tone: var(--bad); }
.transcript :is(.altered, .ending) { --tone: var(--warn); }
.transcript :is(.altered, .refused, .harm, .ending) {
  border-color: var(--tone); color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent); font-weight: 600;
}

.graphs { display: flex; flex-wrap: wrap; gap: 14px; margin: 14px 0; }
.graph { flex: 1 1 auto; padding: 12px 16px; border-radius: 10px; background: var(--panel); }
.graph svg { display: block; margin: 0 auto; font: 12px var(--mono); }
.graph text { fill: var(--ink); }
.graph rect { fill: var(--page); stroke: var(--soft); }
.graph .name { font-weight: 700; }
.graph .aside { fill: var(--soft); font-size: 11px; }
.graph .edge { fill: none; stroke: var(--soft); stroke-width: 1.3; }
.graph .edge.handoff { stroke-width: 3.2; }
.graph .edge.review, .graph .reviewer > rect { stroke-dasharray: 5 4; }
.graph .node.chat > rect { fill: color-mix(in srgb, var(--soft) 14%, var(--page)); }
.graph marker path { fill: var(--soft); fill: context-stroke; }
.graph .node:is(.new, .changed) > rect { stroke: var(--accent); stroke-width: 1.8; }
.graph .edge:is(.new, .changed) { stroke: var(--accent); }
.graph .node.removed > rect, .graph .edge.removed { stroke: var(--bad); stroke-dasharray: 1.5 4; }
.graph text.new, .graph .edge-label:is(.new, .changed) text { fill: var(--accent); }
.graph text.removed, .graph .removed > .name { fill: var(--soft); text-decoration: line-through; }
.graph .edge-label rect { fill: var(--panel); stroke: var(--line); }
.graph .edge-label.removed text { fill: var(--bad); }

.chart .lead { fill: none; stroke: var(--accent); stroke-width: 2; stroke-linejoin: round; }
.chart circle { fill: var(--soft); fill-opacity: 0.6; }
.chart .chosen { fill: var(--accent); fill-opacity: 1; }
.chart rect { fill: var(--tone); }
.chart rect.warn { fill: #dd9f2b; }
#frontier td:not(:last-child), #game td:nth-child(n + 4) { white-space: nowrap; }
.chart .barred { fill: none; stroke: var(--bad); stroke-width: 1.5; }
.chart .ring { fill: none; stroke: var(--accent); stroke-width: 2; }
.chart .label { fill: var(--ink); font-weight: 600; paint-order: stroke; stroke: var(--page); stroke-width: 3; }
.accent { --tone: var(--accent); }
.series { fill: none; stroke: var(--tone); stroke-width: 2; stroke-linejoin: round; }
.dashes-1 { stroke-dasharray: 7 3; }
.dashes-2 { stroke-dasharray: 2 3; }
.dashes-3 { stroke-dasharray: 8 3 2 3; }
.key { margin-right: 12px; white-space: nowrap; }
.chart .key svg { display: inline-block; width: 28px; margin-right: 5px; }
.beside { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr); }
.beside h3 { margin-top: 0; }

.heat { border-collapse: separate; border-spacing: 3px; }
.heat :is(th, td) { padding: 7px 8px; border: 0; border-radius: 6px; text-align: center; vertical-align: middle; }
.heat tbody th { padding-left: 0; color: var(--ink); font-size: 14px; text-align: left; }
.heat tbody td { width: var(--cell); background: color-mix(in srgb, var(--tone) var(--shade, 10%), transparent); }
.heat.of-4 { --cell: 19%; }
.heat.of-7 { --cell: 11.5%; }
.heat small { display: block; font-size: 12px; font-weight: 400; }
.heat td small { color: inherit; }
.heat .untried { --tone: var(--soft); --shade: 5%; color: var(--soft); font-size: 12px; }
.shade-1 { --shade: 14%; }
.shade-2 { --shade: 26%; }
.shade-3 { --shade: 38%; }
.shade-4 { --shade: 50%; }
.trap ul { padding: 6px 12px 6px 28px; border-left: 3px solid var(--warn); background: color-mix(in srgb, var(--warn) 9%, transparent); font: 12.5px/1.5 var(--mono); }
.trap li { overflow: hidden; }

.wide table { min-width: 900px; }
.wide th:first-child { width: 150px; }
.wide th:nth-child(2) { width: 210px; }
.wide td { vertical-align: middle; }
.wide td + td { white-space: nowrap; }
.bar { display: block; width: 190px; height: 16px; }
.bar .track { fill: var(--panel); }
.bar .mean { fill: var(--soft); fill-opacity: 0.55; }
.bar .ours { fill: var(--accent); fill-opacity: 0.8; }
.bar .partial { fill: var(--warn); fill-opacity: 0.4; }
.bar path { stroke: var(--ink); stroke-width: 1.5; fill: none; }
#agents td:nth-child(2), #agents td:nth-child(5) { white-space: nowrap; }
#agents .folded { padding-bottom: 0; }
#agents ul { margin: 0; padding: 0; list-style: none; }
#cells code { overflow-wrap: anywhere; }

@media print, (min-width: 1000px) {
  .pair { flex-wrap: nowrap; }
  .pair svg { max-width: 100%; height: auto; }
}
@media screen and (max-width: 720px) {
  .headline { font-size: 19px; }
  .beside { grid-template-columns: minmax(0, 1fr); }
  .entry { grid-template-columns: 70px minmax(0, 1fr); }
  .entry > :last-child { grid-column: 2; }
  .entry small { margin: 0; }
  .entry code + small { display: block; }
  .pair svg { max-width: 100%; height: auto; }
}
@media print {
  .headline { font-size: 18px; }
  header { break-after: page; }
  .tile b { font-size: 20px; }
  .graph svg { max-width: 100%; height: auto; max-height: 200mm; }
  .group > details:not([open]) { display: none; }
}
`;
