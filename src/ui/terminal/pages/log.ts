import { guessedRoleLines } from "../../format.js";
import { icon } from "../icons.js";
import { dim, paragraph, type Span, span } from "../kit/line.js";
import type { ListPage, ListRow, PageContext } from "../page.js";

export function logRow(key: string, kind: Span, text: string, rest?: Partial<ListRow>): ListRow {
  const preview = (columns: number) => paragraph(text, columns);
  return { key, cells: [[kind], [span(text)]], opens: { kind: "note", text }, preview, ...rest };
}

/** What went wrong or needs a look: the ending, caveats, a job's own rows, unscored episodes, retries and notices. */
export function logPage({ view }: PageContext, own: readonly ListRow[] = []): ListPage {
  const { stopped, result, start } = view;
  const guessed = start ? guessedRoleLines(start.environment).map((line) => line.trim()) : [];
  const rows = [
    ...(stopped === undefined ? [] : [logRow("stopped", span("stopped", "bad"), stopped)]),
    ...(result?.noResult === undefined ? [] : [logRow("no result", span("no result", "bad"), result.noResult)]),
    ...(result?.caveats ?? []).map((text, index) => logRow(`caveat/${index}`, span("caveat", "warn"), text)),
    ...own,
    ...[...view.episodes.values()].reverse().flatMap(({ id, design, task, score }) => {
      if (score.kind !== "unscored") return [];
      const opens = { kind: "episode", episode: id } as const;
      return [logRow(`episode/${id}`, icon("doubt", "unscored"), `${task}: ${score.cause}`, { design, opens })];
    }),
    ...view.notes.map((text, index) => logRow(`note/${index}`, dim("note"), text)).reverse(),
    ...(guessed.length > 0 ? [logRow("roles", dim("note"), guessed.join(" "))] : []),
  ];
  const table = [
    { title: "kind", width: 10 },
    { title: "what happened", width: 10, grow: 1 },
  ];
  return { kind: "list", title: "Log", table, rows, empty: "No retries, notices or unscored episodes.", isFeed: true };
}
