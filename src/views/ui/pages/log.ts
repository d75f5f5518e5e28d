import { guessedRoleLines } from "../../format.js";
import { dim, paragraph, type Span, span } from "../kit/line.js";
import { labelOf, mark } from "../marks.js";
import type { Context, ListPage, Row } from "../page.js";

/** What went wrong or needs a look: the ending, caveats, retries, notices, dropped designs and unscored episodes. */
export function logPage({ view, columns }: Context): ListPage {
  const row = (key: string, kind: Span, text: string, rest?: Partial<Row>): Row => ({
    key,
    cells: [[kind], [span(text)]],
    opens: { kind: "note", text },
    preview: () => paragraph(text, columns),
    ...rest,
  });
  const guessed = view.start ? guessedRoleLines(view.start.environment).map((line) => line.trim()) : [];
  const rows = [
    ...(view.stopped === undefined ? [] : [row("stopped", span("stopped", "bad"), view.stopped)]),
    ...(view.result?.caveats ?? []).map((text, index) => row(`caveat/${index}`, span("caveat", "warn"), text)),
    ...[...view.designs.values()].reverse().flatMap((design) => {
      const { id, dropped } = design;
      const text = `${labelOf(view, design)} ${id}: ${dropped}`;
      return dropped === undefined ? [] : [row(`design/${id}`, dim("dropped"), text, { design: id })];
    }),
    ...[...view.episodes.values()].reverse().flatMap(({ id, design, task, score }) => {
      if (score.kind !== "unscored") return [];
      const opens = { kind: "episode", episode: id } as const;
      return [row(`episode/${id}`, mark("doubt", "unscored"), `${task}: ${score.cause}`, { design, opens })];
    }),
    ...view.notes.map((text, index) => row(`note/${index}`, dim("note"), text)).reverse(),
    ...(guessed.length > 0 ? [row("roles", dim("note"), guessed.join(" "))] : []),
  ];
  const table = [
    { title: "kind", width: 10 },
    { title: "what happened", width: 10, grow: 1 },
  ];
  return { kind: "list", title: "Log", table, rows, empty: "No retries, notices or unscored episodes.", isFeed: true };
}
