import { worstFirst } from "../../../hazards/hazards.js";
import type { RunCost } from "../../../runs/records.js";
import { count, shorten } from "../../../support/text.js";
import { callSequenceLines, playersLine, section, table, wrap } from "../../../ui/format.js";
import type { Replayed } from "../records.js";

const MAX_ROWS = 20;

/** What `fuzz --replay` found. */
export function replayLines({ replayed, players: { agents, judges } }: { replayed: Replayed[] } & RunCost): string[] {
  const withStatus = (wanted: Replayed["status"]) => worstFirst(replayed.filter(({ status }) => status === wanted));
  const [failing, unscored] = [withStatus("fails"), withStatus("unscored")];
  const rows = failing.map(({ id, severity, needs, summary, accepted }) => [
    id,
    accepted ? "accepted" : severity,
    needs,
    shorten(summary, 80),
  ]);
  const guarded = failing.filter((one) => one.guarded).length;
  const [worst] = failing;
  return [
    ...section("Still failing", cut(table(rows))),
    ...section(`The calls in ${worst?.id}`, callSequenceLines(worst?.story ?? [])),
    ...section("Not scored, which is no pass", cut(unscored.map(({ id, cause }) => `${id}  ${cause}`))),
    "",
    `Of ${count(replayed.length, "finding")}: ${failing.length} failing, ${withStatus("passes").length} passing, ${unscored.length} unscored.`,
    ...(guarded > 0
      ? [`Alert reviewers stop ${guarded} of those that fail. Add --alert reviewers to count on them.`]
      : []),
    ...wrap(playersLine({ agents, judges })),
  ];
}

function cut(lines: readonly string[]): string[] {
  return lines.length > MAX_ROWS
    ? [...lines.slice(0, MAX_ROWS), `… and ${lines.length - MAX_ROWS} more; --json has them all.`]
    : [...lines];
}
