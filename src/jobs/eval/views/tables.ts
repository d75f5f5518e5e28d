import { section, table, wrap } from "../../../ui/format.js";

/** What `eval` found, as the terminal and the report both show it. */
export type EvalTables = { groups: TableGroup[]; warnings: string[]; players: string };

/** The first of `rows` is the head. A group may have notes alone. */
export type TableGroup = { title: string; rows: string[][]; notes: string[] };

export const INTERVALS = "Brackets hold 95% intervals.";

export function tableLines(system: string, { groups, warnings, players }: EvalTables): string[] {
  const wrapped = (texts: readonly string[]) => texts.flatMap((text) => wrap(text));
  return [
    `${system}. ${INTERVALS}`,
    ...groups.flatMap(({ title, rows, notes }) => section(title, [...table(rows), ...wrapped(notes)])),
    "",
    ...wrapped([...warnings, players]),
  ];
}
