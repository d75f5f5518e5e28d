import { unique } from "../../../support/collections.js";
import { count, shorten } from "../../../support/text.js";
import { guessedRoleLines, playersLine } from "../../format.js";
import type { RunView, StartEvent } from "../../run-view.js";
import {
  type Content,
  code,
  commands,
  container,
  definitions,
  details,
  link,
  list,
  pageOnly,
  type Section,
  type SuggestedCommand,
} from "../document.js";
import { spentSentence } from "./header.js";

const MAX_NOTES = 50;

/** `played` says how much of its own work the job did. */
type Reproduction = { suggested: readonly SuggestedCommand[]; played: string; players: Record<string, string> };

export function reproduceSection(
  { view, start }: { view: RunView; start: StartEvent },
  { suggested, played, players }: Reproduction,
): Section {
  const { hazards, environment } = start;
  const derived = hazards.filter((hazard) => hazard.derived).length;
  const notes = unique(view.notes);
  const latest = notes.slice(-MAX_NOTES).map((text) => shorten(text, 400));
  const title = notes.length > MAX_NOTES ? `The last ${MAX_NOTES} of ${notes.length} notes` : "Notes";
  const body = [
    commands(suggested),
    definitions([
      ["Started", `${new Date(start.at).toISOString().slice(0, 16).replace("T", " ")} UTC`],
      [
        "Played",
        `${played}, with ${count(view.episodes.size - view.unscored, "episode")} scored and ${view.unscored} unscored.`,
      ],
      ["Models", `${playersLine(players)} ${view.spent.calls > 0 ? spentSentence(view) : ""}`],
      [
        "Hazards",
        `${hazards.length - derived} declared, and ${derived} derived from the tools. ${guessedRoleLines(environment).join(" ")}`,
      ],
    ]),
    notes.length > 0 &&
      pageOnly(container("rows", details(`${title} from the run`, list(latest), { isOpen: notes.length <= 10 }))),
  ];
  return { id: "reproduce", title: "Reproduce it", body };
}

/** A row for a report's overview. The command is never shortened. */
export function nextStepRow([purpose, line]: SuggestedCommand): [Content, Content] {
  return [link("reproduce", "Next step"), [`${purpose} `, code(line, Infinity)]];
}
