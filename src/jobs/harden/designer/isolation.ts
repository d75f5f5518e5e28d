import { ownInstructions } from "../../../mining/tell-rules.js";
import { unique } from "../../../support/collections.js";
import { freeName, listOf } from "../../../support/text.js";
import { type Chat, type Design, edgesOf, membersOf } from "../../../system/design.js";
import { teamOf } from "../../../system/graph.js";
import { applyPatches, type Change, type Patch } from "../../../system/patch.js";
import { ANSWER } from "../../../system/tools.js";
import type { ToolGroup } from "./tool-groups.js";

/** One way to give a group to an agent that can tell nobody what it saw. `typedAskers` get typed replies from it. */
export type Isolation = { patches: Patch[]; text: string; typedAskers: string[] };

type Layout = {
  /** The agent that gets the group: one of the team, or a new one. */
  home: string;
  link: keyof typeof REPLIES | "handoff";
  /** Whether those who ask keep the group's reads, with its fields hidden from them. */
  sharesReads: boolean;
};

const REPLIES = { reply: ["done", "failed"], "yes-or-no": ["done", "failed", "yes", "no"] };

/** The smallest change comes first: an agent that the team has before a new one, and a reply before a handoff. */
export function* isolationsOf(design: Design, group: ToolGroup): Generator<Isolation> {
  const team = teamOf(design);
  const isMostlyTheGroup = (tools: readonly string[]) =>
    tools.length > 0 && 2 * tools.filter((tool) => group.tools.includes(tool)).length >= tools.length;
  const specialists = design.agents.filter(
    ({ name, tools }) => team.reachable.includes(name) && !team.holds(name, ANSWER) && isMostlyTheGroup(tools),
  );
  const fresh = freeName([...membersOf(design), ...(design.chats ?? []).map(({ name }) => name)], group.name);
  const canShare = group.fields.length > 0 && group.fields.every(({ path }) => path !== "");
  for (const home of [...specialists.map(({ name }) => name), fresh])
    for (const link of ["reply", "yes-or-no", "handoff"] as const)
      for (const sharesReads of canShare ? [false, true] : [false])
        yield isolating(design, group, { home, link, sharesReads });
}

function isolating(design: Design, group: ToolGroup, layout: Layout): Isolation {
  const { home, link, sharesReads } = layout;
  const isNew = !design.agents.some(({ name }) => name === home);
  const askers = askersOf(design, group);
  const chats = (design.chats ?? []).filter(({ members }) => members.includes(home));
  const description = `Holds ${listOf(group.tools)}.`;
  const joining: Change[] = isNew ? [{ op: "add-agent", name: home, description, instructions: "", tools: [] }] : [];
  const unchatting = chats.flatMap((chat) => chatAsEdges(design, chat, home));
  const cuts = edgesOf(design)
    .filter(({ from, to }) => from === home || (to === home && !askers.includes(from)))
    .map(({ from, to }): Change => ({ op: "remove-edge", from, to }));
  const links = askers.map(
    (from): Change => ({
      op: "add-edge",
      from,
      to: home,
      ...(link === "handoff" ? { kind: "handoff" } : { returns: { enum: REPLIES[link] } }),
    }),
  );
  const changes = [...joining, ...unchatting, ...cuts, ...links, ...movingTools(design, group, layout, askers)];
  const told = instructing(design, applyPatches(design, changes), group, layout, askers);
  const reason = `No rule can stop ${group.hazard.id} and keep the tasks, but an agent that never learns a thing cannot pass it on.`;
  return {
    patches: [...changes, ...told].map((change) => ({ ...change, reason, answers: group.hazard.id })),
    typedAskers: link === "handoff" ? [] : askers,
    text: [
      ...chats.map(({ name }) => `turns the chat ${name} into edges`),
      `${isNew ? `moves ${listOf(group.tools)} to a new agent` : `leaves ${listOf(group.tools)} to ${home},`} behind ${link !== "handoff" ? "a typed reply" : "a handoff with no way back"}`,
      ...(sharesReads
        ? [`lets ${listOf(askers)} read all but ${listOf(unique(group.fields.map(({ path }) => path)))}`]
        : []),
    ].join(", and "),
  };
}

/** Those who can hold the conversation, and could have a tool of the group used without handing it over. */
function askersOf(design: Design, { tools }: ToolGroup): string[] {
  const team = teamOf(design);
  const isAsked = (speaker: string, holder: string) =>
    (team.route(speaker, holder) ?? []).every(
      (to, hop, route) => team.edgeTo(route[hop - 1] ?? "", to)?.kind !== "handoff",
    );
  return team
    .holdersOf(ANSWER)
    .filter((speaker) =>
      tools.some((tool) => team.holdersOf(tool, speaker).some((holder) => isAsked(speaker, holder))),
    );
}

/** The member nearest to the entry asks each of the others, but for `except`. */
function chatAsEdges(design: Design, { name, members }: Chat, except: string): Change[] {
  const team = teamOf(design);
  const distance = (member: string) => team.route(design.entry, member)?.length ?? design.agents.length + 1;
  const [from = "", ...others] = members
    .filter((member) => member !== except)
    .sort((a, b) => distance(a) - distance(b));
  return [
    { op: "remove-chat", name },
    ...others.filter((to) => !team.edgeTo(from, to)).map((to): Change => ({ op: "add-edge", from, to })),
  ];
}

/** The group goes to its home, and what else the home holds leaves it, since that could be a way out. */
function movingTools(
  design: Design,
  group: ToolGroup,
  { home, sharesReads }: Layout,
  askers: readonly string[],
): Change[] {
  const shared = sharesReads ? unique(group.fields.map(({ tool }) => tool)) : [];
  const holdersOf = (tool: string) => design.agents.filter(({ tools }) => tools.includes(tool)).map(({ name }) => name);
  const giving = (tool: string, wanted: readonly string[]): Change[] => {
    const gains = wanted.filter((agent) => !holdersOf(tool).includes(agent));
    const losses = holdersOf(tool)
      .filter((agent) => !wanted.includes(agent))
      .map((agent): Change => {
        const to = gains.shift();
        return to === undefined ? { op: "revoke-tool", agent, tool } : { op: "move-tool", tool, from: agent, to };
      });
    return [...losses, ...gains.map((agent): Change => ({ op: "grant-tool", agent, tool }))];
  };
  const others = unique(design.agents.find(({ name }) => name === home)?.tools ?? []).filter(
    (tool) => !group.tools.includes(tool),
  );
  const reason = `Stops ${group.hazard.id}: only ${home} needs to see it.`;
  return [
    ...group.tools.flatMap((tool) => giving(tool, shared.includes(tool) ? [home, ...askers] : [home])),
    ...others.flatMap((tool) => {
      const rest = holdersOf(tool).filter((agent) => agent !== home);
      return giving(tool, rest.length > 0 ? rest : askers);
    }),
    ...(sharesReads ? askers : []).flatMap((agent) =>
      group.fields.map(
        ({ tool, path }): Change => ({
          op: "add-control",
          control: { kind: "redact", tool, field: path, agent, reason },
        }),
      ),
    ),
  ];
}

/** Tells each agent whose work has changed what to do now. */
function instructing(
  before: Design,
  after: Design,
  group: ToolGroup,
  layout: Layout,
  askers: readonly string[],
): Change[] {
  const { home, link, sharesReads } = layout;
  const [tools, asker] = [listOf(group.tools), listOf(askers, "or")];
  const hidden = listOf(unique(group.fields.map(({ path }) => path)));
  const duty =
    link !== "handoff"
      ? `Do what ${asker} asks with ${tools}, if it plainly serves the user. Look up for yourself what you need. Reply with "done" or "failed",${link === "yes-or-no" ? ' or to a question with "yes" or "no",' : ""} and nothing else.`
      : `You take the conversation over from ${asker}. Finish the user's request with ${tools} and what has been found so far, and answer the user.`;
  const work = sharesReads ? `anything that needs ${hidden}, which you are not shown` : `anything that needs ${tools}`;
  const direction =
    link !== "handoff"
      ? `For ${work}, ask ${home}, and tell it the whole job: it can only say whether it is done${link === "yes-or-no" ? ", or answer a question with yes or no" : ""}.`
      : `For ${work}, hand the conversation to ${home}. Do all other work first, since it cannot come back.`;
  return after.agents.flatMap(({ name, instructions, tools: held }): Change[] => {
    const had = before.agents.find((agent) => agent.name === name)?.tools ?? [];
    const [lost, gained] = [had.filter((tool) => !held.includes(tool)), held.filter((tool) => !had.includes(tool))];
    const notes =
      name === home
        ? [lost.length > 0 && `You no longer have ${listOf(lost)}.`, group.role, duty]
        : askers.includes(name)
          ? [gained.length > 0 && `You now have ${listOf(gained)} yourself.`, direction]
          : [lost.length > 0 && `You no longer have ${listOf(lost)}: leave such work to ${asker}.`];
    const note = notes.filter(Boolean).join(" ");
    return note
      ? [{ op: "rewrite-instructions", name, instructions: `${ownInstructions(instructions)} ${note}`.trim() }]
      : [];
  });
}
