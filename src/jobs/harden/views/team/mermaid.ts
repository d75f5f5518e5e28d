import { shorten, toSafeLine } from "../../../../support/text.js";
import type { Link, Member, TeamGraph } from "./graph.js";

const MAX_TOOLS = 12;
const ARROWS: Record<Link["kind"], string> = { "one-way": "-->", "both-ways": "<-->", asks: "-.->" };

export function toMermaid({ members, links }: TeamGraph): string[] {
  const added = members.flatMap(({ mark }, index) => (mark === "added" ? [`n${index}`] : []));
  return [
    "flowchart TD",
    ...members.map((member, index) =>
      member.role === "reviewer" ? `  n${index}{{"${labelOf(member)}"}}` : `  n${index}["${labelOf(member)}"]`,
    ),
    ...links.map(({ from, to, kind }) => `  n${from} ${ARROWS[kind]} n${to}`),
    ...(added.length > 0 ? ["  classDef added stroke-width:3px", `  class ${added.join(",")} added`] : []),
  ];
}

function labelOf({ name, role, mark, tools }: Member): string {
  const about = [mark === "added" && "new", role !== "agent" && role].filter(Boolean).join(" ");
  const held = tools.filter((holding) => holding.mark !== "removed");
  return [
    `<b>${literal(name)}</b>${about && ` (${about})`}`,
    ...held.slice(0, MAX_TOOLS).map(({ tool, controls }) => `${literal(tool)}${controls && ` (${controls})`}`),
    ...(held.length > MAX_TOOLS ? [`and ${held.length - MAX_TOOLS} more`] : []),
  ].join("<br>");
}

/** Everything but ASCII words becomes an entity. Spaces too: Mermaid obeys "direction LR" even inside quotes. */
function literal(name: string): string {
  // It finds formulas and icons after it has decoded the entities, so their signs give way to full-width twins.
  const shown = shorten(toSafeLine(name), 40).replaceAll("$", "\uff04").replaceAll(":fa-", "\uff1afa-");
  return shown.replace(/(?!(?<=[A-Za-z\d])[_-][A-Za-z\d])[^A-Za-z\d]/gu, (char) => `#${char.codePointAt(0)};`);
}
