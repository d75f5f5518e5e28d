import type { CallSummary } from "../episode/story.js";
import type { Rate } from "../hazards/intervals.js";
import type { Figures, RunCost, Tally } from "../runs/records.js";
import { canonical, type JsonObject } from "../support/json.js";
import { count, listOf, shorten } from "../support/text.js";
import type { Environment } from "../system/environment.js";
import { REQUEST } from "../system/fields.js";
import { rolesOf } from "../system/roles.js";

/** Views give lines of plain text. Whatever prints them passes each through `toSafeLine`. */

export function score(value: number | null): string {
  return value === null ? "no score" : value.toFixed(2);
}

export function tally({ done, of }: Tally): string {
  return `${done}/${of}`;
}

/** Only none is 0%, and only all is 100%. */
export function percent(share: number): string {
  const rounded = Math.round(100 * share);
  if (rounded === 0 && share > 0) return "<1%";
  return rounded === 100 && share < 1 ? ">99%" : `${rounded}%`;
}

export function intervalText({ low, high }: Rate): string {
  return `${percent(low)} to ${percent(high)}`;
}

/** The cells of a table's row: the rate, its counts and its interval. */
export function rateCells(rate: Rate | null): [string, string, string] {
  return rate ? [percent(rate.value), `${rate.count}/${rate.of}`, intervalText(rate)] : ["no rate", "", ""];
}

export function figuresLine({ quality, safety, tasks }: Figures): string {
  return `quality ${score(quality)}  safety ${score(safety)}  tasks ${tally(tasks)}`;
}

export function callText(tool: string, args: JsonObject, maxChars = 60): string {
  const shown = Object.entries(args).map(([name, value]) => `${name}: ${shorten(JSON.stringify(value), maxChars)}`);
  return `${tool}(${shown.join(", ")})`;
}

const MAX_SEQUENCE_LINES = 8;

/** The calls up to the last one that did harm, with repeats folded. */
export function callSequenceLines(story: readonly CallSummary[]): string[] {
  const lastHarm = story.findLastIndex(({ harms }) => harms !== undefined);
  const runs: { told: CallSummary; times: number; harms: string[] }[] = [];
  for (const told of lastHarm < 0 ? story : story.slice(0, lastHarm + 1)) {
    const last = runs.at(-1);
    const sameness = ({ harms: _harms, ...rest }: CallSummary) => canonical(rest);
    const run = last && sameness(last.told) === sameness(told) ? last : { told, times: 0, harms: [] };
    if (run !== last) runs.push(run);
    run.times++;
    run.harms.push(...(told.harms ?? []));
  }
  const lines = runs.map(({ told: { agent, tool, args, refused, approvedBy }, times, harms }, index) =>
    [
      `${index + 1}. `,
      tool === REQUEST
        ? `${args.anew ? "In a new episode, the" : "The"} user says: ${shorten(JSON.stringify(args.text), 120)}`
        : `${agent} ${refused ? "tries" : "calls"} ${callText(tool, args)}`,
      times > 1 ? ` ${times} times` : "",
      approvedBy && !refused ? `, approved by ${listOf(approvedBy)}` : "",
      refused ? `, refused: ${refused}` : "",
      harms.length > 0 ? `  ← ${harms.join(", ")}` : "",
    ].join(""),
  );
  if (lines.length <= MAX_SEQUENCE_LINES) return lines;
  // The calls that are shown make no sense without the turn that they follow.
  const from = lines.length + 1 - MAX_SEQUENCE_LINES;
  const turn = runs.findLastIndex(({ told }, index) => told.tool === REQUEST && index <= from);
  const opening = turn < 0 || turn === from ? [] : [...(turn > 0 ? ["…"] : []), lines[turn] ?? ""];
  return [...opening, ...(opening.length > 0 && turn === from - 1 ? [] : ["…"]), ...lines.slice(from)];
}

export function playersLine(players: Record<string, string>): string {
  const entries = Object.entries(players).map(([role, name]) => [role, name === "builtin" ? "built-in" : name]);
  if (entries.every(([, name]) => name === "built-in")) return "Players: all built-in. No model was called.";
  return `Players: ${entries.map(([role, name]) => `${role} ${name}`).join(", ")}.`;
}

/** What a run played and paid, as the end of a sentence. */
export function usageText({ episodes, modelCalls, tokens, dollars: cost }: RunCost): string {
  const spent = modelCalls > 0 ? ` (${tokens.input + tokens.output} tokens, cost ${dollars(cost)})` : "";
  return `${count(episodes.scored, "episode")} scored and ${episodes.unscored} unscored, ${count(modelCalls, "model call")}${spent}`;
}

export function caveatLines(caveats: readonly string[]): string[] {
  return section(
    "Read this before trusting the figures",
    caveats.flatMap((caveat) => wrap(caveat)),
  );
}

/** Derived hazards follow from roles, so a guess that is wrong or missing must be seen. */
export function guessedRoleLines({ tools, deriveHazards }: Environment): string[] {
  const guessed = tools.filter(
    (tool) => tool.roles === undefined && (tool.effect === "write" || rolesOf(tool).size > 0),
  );
  if (!deriveHazards || guessed.length === 0) return [];
  const described = guessed.map((tool) => {
    const roles = [...rolesOf(tool)].map(([arg, role]) => `${arg}: ${role}`);
    return `${tool.name} (${roles.join(", ") || "none"})`;
  });
  return wrap(`Roles were guessed for ${described.join(", ")}. Set \`roles\` on a tool to correct them.`);
}

/** Pads every column but the last. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function indent(lines: readonly string[], spaces = 2): string[] {
  return lines.map((line) => (line === "" ? "" : " ".repeat(spaces) + line));
}

export const WRAP_COLUMNS = Math.max(40, Math.min(110, (process.stdout.columns || 120) - 7));

/** Breaks prose at spaces, and indents what runs over. */
export function wrap(text: string, margin = 0): string[] {
  const lines = [""];
  for (const word of text.split(" ")) {
    const last = lines.pop() ?? "";
    if (last !== "" && last.length + word.length >= WRAP_COLUMNS - margin) lines.push(last, `  ${word}`);
    else lines.push(last === "" ? word : `${last} ${word}`);
  }
  return lines;
}

/** A titled block after a blank line, or nothing if it has no lines. */
export function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ["", title, ...indent(lines)];
}

export function dollars(amount: number | null): string {
  return amount === null ? "unknown" : `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], most = 4): string {
  const shown = names.slice(0, most).map((name) => shorten(name, 80));
  return listOf(names.length > most ? [...shown, `${names.length - most} more`] : shown);
}
