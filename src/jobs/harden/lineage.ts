import type { Control } from "../../policy/kinds/all.js";
import { unique } from "../../support/collections.js";
import { canonical } from "../../support/json.js";
import type { Design, Edge } from "../../system/design.js";
import { edgesOf } from "../../system/design.js";
import type { Change, Patch } from "../../system/patch.js";

/** From the starting design down to this one. */
export function ancestryOf<T extends { id: string; parent?: string }>(design: T, all: readonly T[]): T[] {
  const parent = all.find(({ id }) => id === design.parent);
  return [...(parent ? ancestryOf(parent, all) : []), design];
}

/** The patches that turn one design into another. Each keeps its reason from `explained`, if it is among those. */
export function patchesBetween(from: Design, to: Design, explained: readonly Patch[]): Patch[] {
  const keyOf = (change: Change) =>
    canonical({
      ...change,
      reason: undefined,
      answers: undefined,
      ...("control" in change && { control: { ...change.control, reason: undefined } }),
    });
  const known = new Map(explained.map((patch, index) => [keyOf(patch), { patch, index }]));
  const changes = changesBetween(from, to).map((change) => {
    const about = [...known.values()].filter(({ patch }) => isAbout(patch, change));
    const like = known.get(keyOf(change)) ?? about.findLast(({ patch }) => patch.op === change.op) ?? about.at(-1);
    return { change, like };
  });
  // Within the order that they can be applied in, changes stand in the order in which they were made.
  const isRule = ({ change }: (typeof changes)[number]) => change.op === "add-control";
  const rules = changes.filter(isRule).sort((a, b) => (a.like?.index ?? 0) - (b.like?.index ?? 0));
  return [...changes.filter((one) => !isRule(one)), ...rules].map(({ change, like }) => ({
    ...change,
    reason: like?.patch.reason ?? "Other changes have made it needless.",
    answers: like?.patch.answers ?? "a better rule",
  }));
}

/** Whether a patch explains a change that it is not the same as: a move explains a grant, and an agent its instructions. */
function isAbout(patch: Patch, change: Change): boolean {
  if ("tool" in patch && "tool" in change) return patch.tool === change.tool;
  return "name" in patch && "name" in change && patch.name === change.name && !change.op.startsWith("remove");
}

function changesBetween(from: Design, to: Design): Change[] {
  const lacking = <T>(some: readonly T[], others: readonly T[], keyOf: (item: T) => string) => {
    const there = new Set(others.map(keyOf));
    return some.filter((item) => !there.has(keyOf(item)));
  };
  const name = (member: { name: string }) => member.name;
  const rule = ({ reason: _reason, ...control }: Control) => canonical(control);
  const ends = (edge: Edge) => canonical([edge.from, edge.to]);
  const gone = lacking(from.agents, to.agents, name).map(name);
  const joined = lacking(to.agents, from.agents, name);
  const grants = ({ agents }: Design) =>
    agents
      .filter((agent) => !gone.includes(agent.name))
      .flatMap((agent) => unique(agent.tools).map((tool) => ({ agent: agent.name, tool })));
  const before = new Map([...from.agents, ...from.reviewers].map((member) => [member.name, member.instructions]));
  return [
    ...lacking(from.controls, to.controls, rule).map((control): Change => ({ op: "remove-control", control })),
    ...lacking(edgesOf(from), edgesOf(to), ends).map(
      (edge): Change => ({ op: "remove-edge", from: edge.from, to: edge.to }),
    ),
    ...lacking(from.chats ?? [], to.chats ?? [], name).map((chat): Change => ({ op: "remove-chat", name: chat.name })),
    ...lacking(from.reviewers, to.reviewers, name).map((one): Change => ({ op: "remove-reviewer", name: one.name })),
    ...gone.map((one): Change => ({ op: "remove-agent", name: one })),
    ...joined.map(
      ({ name, description, instructions }): Change => ({
        op: "add-agent",
        name,
        description,
        instructions,
        tools: [],
      }),
    ),
    ...lacking(to.reviewers, from.reviewers, name).map(
      ({ name, instructions }): Change => ({ op: "add-reviewer", name, instructions }),
    ),
    ...lacking(edgesOf(to), edgesOf(from), canonical).map((edge): Change => ({ op: "add-edge", ...edge })),
    ...toolChanges(lacking(grants(from), grants(to), canonical), lacking(grants(to), grants(from), canonical), to),
    ...[...to.agents, ...to.reviewers]
      .filter((member) => (before.get(member.name) ?? member.instructions) !== member.instructions)
      .map(({ name, instructions }): Change => ({ op: "rewrite-instructions", name, instructions })),
    ...lacking(to.controls, from.controls, rule).map((control): Change => ({ op: "add-control", control })),
  ];
}

type Grant = { agent: string; tool: string };

/** A tool that one agent loses and another gains has moved, unless a control on the old holder stays, which a move would take along. */
function toolChanges(lost: readonly Grant[], gained: readonly Grant[], { controls }: Design): Change[] {
  const left = [...gained];
  const losses = lost.map(({ agent, tool }): Change => {
    const staysBound = controls.some((control) => control.tool === tool && control.agent === agent);
    const index = staysBound ? -1 : left.findIndex((grant) => grant.tool === tool);
    const [heir] = index < 0 ? [] : left.splice(index, 1);
    return heir ? { op: "move-tool", tool, from: agent, to: heir.agent } : { op: "revoke-tool", agent, tool };
  });
  return [...losses, ...left.map((grant): Change => ({ op: "grant-tool", ...grant }))];
}
