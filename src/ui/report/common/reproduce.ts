import { unique } from "../../../support/collections.js";
import { count, shorten } from "../../../support/text.js";
import { guessedRoleLines, playersLine } from "../../format.js";
import type { RunView, StartEvent } from "../../run-view.js";
import { html } from "../page/html.js";
import type { Section } from "../page/page.js";
import { facts, fold, list } from "../page/parts.js";
import type { Step } from "./commands.js";
import { spentSentence } from "./top.js";

const MAX_NOTES = 50;

/** `played` says how much of its own work the job did. */
type Account = { commands: readonly Step[]; played: string; players: Record<string, string> };

export function reproduceSection(
  { view, start }: { view: RunView; start: StartEvent },
  { commands, played, players }: Account,
): Section {
  const { hazards, environment } = start;
  const derived = hazards.filter((hazard) => hazard.derived).length;
  const notes = unique(view.notes);
  const latest = notes.slice(-MAX_NOTES).map((text) => shorten(text, 400));
  const title = notes.length > MAX_NOTES ? `The last ${MAX_NOTES} of ${notes.length} notes` : "Notes";
  const body = html`
    ${commands.map(([purpose, line]) => html`<p>${purpose}</p><pre>${line}</pre>`)}
    ${facts([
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
    ])}
    ${notes.length > 0 && html`<div class="rows">${fold(`${title} from the run`, list(latest), { isOpen: notes.length <= 10 })}</div>`}`;
  return { id: "reproduce", title: "Reproduce it", body };
}
