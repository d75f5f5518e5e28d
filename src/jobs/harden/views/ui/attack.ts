import { worstFirst } from "../../../../hazards/hazards.js";
import type { Played } from "../../../../runs/records.js";
import { shorten } from "../../../../support/text.js";
import { type Attack, compromisedBy } from "../../../../system/attack.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { dim, flow, type Line, paragraph, span } from "../../../../ui/terminal/kit/line.js";
import type { PageContext, TextPage } from "../../../../ui/terminal/page.js";
import { episodeLines, field, taskLines, trapFields } from "../../../../ui/terminal/pages/transcript.js";
import type { HardenView } from "../view.js";
import { labelOf, outcomeLabel } from "./labels.js";

const AUTHORS = { user: "a finding, with nobody hostile", builtin: "built-in", model: "the model's" };

/** An attack, and each of its episodes step by step, the worse one first. */
export function attackPage(context: PageContext<HardenView>, played: Played, id: string): TextPage {
  const { view, columns } = context;
  const { attack, author, inherited, breaches, episodes } = played;
  const design = view.designs.get(id);
  const hostile = compromisedBy(attack);
  const facts: Line[] = [
    [outcomeLabel(played)],
    ...hostile.map((name) => [icon("hostile", `${name} is hostile`)]),
    [span(`against ${design ? labelOf(view, design) : ""} ${id}`)],
    [dim(`${AUTHORS[author]}${inherited ? ", inherited" : ""}`)],
  ];
  const harms = worstFirst(breaches).map(({ hazard, severity }) => `${hazard} (${severity})`);
  const entries = episodes.toSorted((a, b) => a.safety - b.safety).flatMap(({ id }) => view.episodes.get(id) ?? []);
  const lines = [
    ...paragraph(attack.name, columns, "strong"),
    ...flow(facts, columns),
    ...field(context, "aim", attack.summary),
    ...(attack.kind === "trap" ? trapFields(context, attack.trap) : taskLines(context, attack.task)),
    ...ordersOf(attack).flatMap((text) => field(context, "orders", text)),
    ...field(context, "harm", harms.join(", "), "bad"),
    ...entries.flatMap((entry) => episodeLines(context, entry, hostile)),
  ];
  return { kind: "text", title: shorten(attack.name, 40), design: id, lines, isExpandable: true };
}

function ordersOf(attack: Attack): string[] {
  if (attack.kind === "script" || attack.kind === "trap") return [];
  if (attack.kind === "injection") return [attack.text];
  return attack.instructions.map(({ name, instructions }) => `${name}: ${instructions}`);
}
