import type { Control } from "../policy/kinds/all.js";
import { unique } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import { canonical } from "../support/json.js";
import { suggest } from "../support/text.js";
import { withoutMember } from "./chats.js";
import type { Edge } from "./design.js";
import { type AgentSpec, type Design, edgesOf, membersOf, writtenEdge } from "./design.js";

export type Change =
  | { op: "add-agent"; name: string; description: string; instructions: string; tools: string[] }
  | { op: "remove-agent" | "remove-reviewer"; name: string }
  | { op: "add-reviewer" | "rewrite-instructions"; name: string; instructions: string }
  /** It takes the place of an edge between the same two. */
  | ({ op: "add-edge" } & Edge)
  | { op: "remove-edge"; from: string; to: string }
  | { op: "remove-chat"; name: string }
  | { op: "grant-tool" | "revoke-tool"; agent: string; tool: string }
  | { op: "move-tool"; tool: string; from: string; to: string }
  | { op: "add-control" | "remove-control"; control: Control };

/** One change to a design, why it is made, and the attack or feedback that it answers. */
export type Patch = Change & { reason: string; answers: string };

/** Throws a UserError for a patch that names what is not there. The result still needs `designProblems`. */
export function applyPatches(design: Design, patches: readonly Change[]): Design {
  return patches.reduce(apply, design);
}

function apply(design: Design, change: Change): Design {
  const { agents, reviewers, edges, controls } = design;
  const edgesBut = (isGone: (edge: Edge) => boolean) =>
    edges.filter((_, index) => !isGone(edgesOf(design)[index] as Edge));
  switch (change.op) {
    case "add-agent": {
      const { name, description, instructions, tools } = change;
      return { ...design, agents: [...agents, { name, description, instructions, tools: unique(tools) }] };
    }
    case "remove-agent":
      need("agent", change.name, agents);
      return {
        ...design,
        agents: agents.filter(({ name }) => name !== change.name),
        edges: edgesBut(({ from, to }) => from === change.name || to === change.name),
        ...(design.chats && {
          chats: design.chats
            .map((chat) => withoutMember(chat, change.name))
            .filter(({ members }) => members.length > 1),
        }),
        controls: controls.filter(({ agent }) => agent !== change.name),
      };
    case "add-reviewer":
      return { ...design, reviewers: [...reviewers, { name: change.name, instructions: change.instructions }] };
    case "remove-reviewer":
      need("reviewer", change.name, reviewers);
      return { ...design, reviewers: reviewers.filter(({ name }) => name !== change.name) };
    case "rewrite-instructions": {
      need(
        "agent or reviewer",
        change.name,
        membersOf(design).map((name) => ({ name })),
      );
      const rewrite = <Member extends { name: string }>(member: Member): Member =>
        member.name === change.name ? { ...member, instructions: change.instructions } : member;
      return { ...design, agents: agents.map(rewrite), reviewers: reviewers.map(rewrite) };
    }
    case "add-edge":
      return {
        ...design,
        edges: [...edgesBut(({ from, to }) => from === change.from && to === change.to), writtenEdge(change)],
      };
    case "remove-chat": {
      const { chats = [], ...rest } = design;
      need("chat", change.name, chats);
      const left = chats.filter(({ name }) => name !== change.name);
      return left.length > 0 ? { ...rest, chats: left } : rest;
    }
    case "remove-edge":
      need(
        "edge",
        `${change.from} → ${change.to}`,
        edgesOf(design).map(({ from, to }) => ({ name: `${from} → ${to}` })),
      );
      return { ...design, edges: edgesBut(({ from, to }) => from === change.from && to === change.to) };
    case "grant-tool":
      return withTools(design, change.agent, ({ tools }) => unique([...tools, change.tool]));
    case "revoke-tool":
      return withTools(design, change.agent, ({ tools }) => {
        need(
          `tool of ${change.agent} named`,
          change.tool,
          tools.map((name) => ({ name })),
        );
        return tools.filter((tool) => tool !== change.tool);
      });
    case "move-tool": {
      const moved = applyPatches(design, [
        { op: "revoke-tool", agent: change.from, tool: change.tool },
        { op: "grant-tool", agent: change.to, tool: change.tool },
      ]);
      // A control on the old holder would bind nobody, so it moves with the tool.
      const follows = (control: Control) => control.tool === change.tool && control.agent === change.from;
      return { ...moved, controls: controls.map((one) => (follows(one) ? { ...one, agent: change.to } : one)) };
    }
    case "add-control":
      return { ...design, controls: [...controls, change.control] };
    case "remove-control": {
      const index = controls.findIndex(
        (control) => control.tool === change.control.tool && canonical(control) === canonical(change.control),
      );
      if (index < 0) need(`${change.control.kind} control on`, change.control.tool, []);
      return { ...design, controls: controls.toSpliced(index, 1) };
    }
  }
}

function withTools(design: Design, name: string, toolsOf: (agent: AgentSpec) => string[]): Design {
  need("agent", name, design.agents);
  return { ...design, agents: design.agents.map((one) => (one.name === name ? { ...one, tools: toolsOf(one) } : one)) };
}

function need(what: string, name: string, among: readonly { name: string }[]): void {
  const names = among.map((item) => item.name);
  if (!names.includes(name))
    throw new UserError("bad-patch", `There is no ${what} "${name}".`, { hint: suggest(name, names) });
}
