import { shorten } from "../../../support/text.js";
import type { Step } from "../common/commands.js";
import type { Tile } from "../common/opening.js";
import type { Top } from "../common/top.js";
import { code, fenced, text } from "./text.js";

/** GitHub takes 65,536 characters in a pull request's description. Eight lists and a graph stay well within that. */
const MAX_LIST_CHARS = 5000;

/** A run's report as lines: its top, the blocks that have any lines, and its commands. */
export function reportLines(top: Top, body: readonly string[][], commands: readonly Step[]): string[] {
  const { kind, start, standing, headline } = top;
  const warnings = top.warnings.map((warning) => `> - ${text(warning)}`);
  const script = commands.flatMap(([purpose, line]) => [`# ${purpose}`, line]);
  const blocks = [
    [`## ${kind}: ${code(shorten(start.environment.name, 120))}`],
    standing ? ["> [!CAUTION]", `> **${standing.title}.** ${text(standing.text)}`] : [],
    [`**${headline}**`],
    warnings.length > 0 ? ["> [!WARNING]", "> Read this before trusting the figures.", ...warnings] : [],
    ...body,
    ["### Reproduce it", "", ...fenced("sh", script)],
  ];
  return blocks.filter((block) => block.length > 0).flatMap((block, index) => (index === 0 ? block : ["", ...block]));
}

/** Its cells take numbers and our own words only. */
export function table(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string[] {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
}

export function figureTable(figures: readonly Tile[]): string[] {
  const rows = figures.map(({ title, value, details }) => [title, value, details.filter(Boolean).join("; ")]);
  return table(["Figure", "Value", "Detail"], rows);
}

export function bullets(items: readonly string[], none = "No listed hazard."): string[] {
  if (items.length === 0) return [none];
  let room = MAX_LIST_CHARS;
  const shown = items.filter((item) => {
    room -= item.length + 3;
    return room >= 0;
  });
  const more = items.length - shown.length;
  return [...shown, ...(more > 0 ? [`**And ${more} more.** The HTML report has them.`] : [])].map(
    (item) => `- ${item}`,
  );
}

/** The summary is HTML, so it takes our own words only. */
export function folded(summary: string, items: readonly string[], otherwise = bullets([])): string[] {
  if (items.length === 0) return otherwise;
  return [`<details><summary>${summary}</summary>`, "", ...bullets(items), "", "</details>"];
}
