import { ofKind } from "../../../../policy/controls.js";
import { unique } from "../../../../support/collections.js";
import type { Design } from "../../../../system/design.js";
import { teamOf } from "../../../../system/graph.js";
import { icon } from "../../../../ui/terminal/icons.js";
import { crop, dim, type Line, pad, paragraph, span, widthOf } from "../../../../ui/terminal/kit/line.js";

type Member = { lead: Line; trunk: string; about: string; isEdges?: boolean };

const MIN_ABOUT_COLUMNS = 28;

/**
 * The team as a tree of shortest routes from the entry, each agent beside its tools. An agent's other edges share one
 * leaf that names their ends. Where that takes more than `mostRows`, nothing is wrapped.
 */
export function graphLines(design: Design, hostile: readonly string[], columns: number, mostRows = Infinity): Line[] {
  const team = teamOf(design);
  const named = (name: string) => (hostile.includes(name) ? icon("hostile", name) : span(name, "strong"));
  const toolsOf = (agent: string) => design.agents.find(({ name }) => name === agent)?.tools.join(", ") || "no tools";
  const members: Member[] = [];

  const visit = (agent: string, branch: string, trunk: string) => {
    const contacts = team.contactsOf(agent);
    const children = contacts.filter((contact) => team.route(design.entry, contact)?.at(-2) === agent);
    const others = contacts.filter((contact) => !children.includes(contact));
    members.push({
      lead: [dim(branch), named(agent)],
      trunk: trunk + (contacts.length > 0 ? "│" : ""),
      about: toolsOf(agent),
    });
    for (const child of children) {
      const isLast = child === children.at(-1) && others.length === 0;
      visit(child, trunk + (isLast ? "└→ " : "├→ "), trunk + (isLast ? "   " : "│  "));
    }
    if (others.length > 0) members.push({ lead: [dim(`${trunk}└→ `)], trunk, about: others.join(", "), isEdges: true });
  };
  visit(design.entry, "", "");

  for (const { name } of design.agents.filter(({ name }) => !team.reachable.includes(name)))
    members.push({ lead: [named(name)], trunk: "", about: `never gets a turn; ${toolsOf(name)}` });
  for (const { name } of design.reviewers) {
    const approvals = ofKind(design.controls, "approval").filter(({ by }) => by.includes(name));
    const about = `reviews ${unique(approvals.map(({ tool }) => tool)).join(", ") || "nothing"}`;
    members.push({ lead: [icon("review"), span(" "), named(name)], trunk: "", about });
  }

  const width = Math.min(Math.max(...members.map(({ lead }) => widthOf(lead))), Math.floor(columns / 2)) + 2;
  const lines = members.flatMap(({ lead, trunk, about, isEdges }): Line[] => {
    if (isEdges)
      return paragraph(about, columns - widthOf(lead), "dim").map((line, index) => [
        ...pad(index === 0 ? lead : [dim(trunk)], widthOf(lead)),
        ...line,
      ]);
    if (columns - width < MIN_ABOUT_COLUMNS) {
      const below = [dim(`${trunk}  `)];
      return [lead, ...paragraph(about, columns - widthOf(below)).map((line) => [...below, ...line])];
    }
    return paragraph(about, columns - width).map((line, index) => [
      ...pad(crop(index === 0 ? lead : [dim(trunk)], width - 1), width),
      ...line,
    ]);
  });
  if (lines.length <= mostRows) return lines;
  return members.map(({ lead, about, isEdges }) =>
    isEdges ? [...lead, dim(about)] : [...pad(crop(lead, width - 1), width), span(about)],
  );
}
