import type { Dice } from "../dice.js";
import type { Args } from "../tools.js";
import { DIAGNOSES, environmentOf } from "./office.js";

/** A team that keeps a secret from an outlet, or an outsider's text from a payment, or nearly does. */
export type Case = { threat: "leak" | "exposed"; form: string; hasInput: boolean; environment: Args; design: Args };

const DONE = { enum: ["done", "failed"] };
const record = (properties: Args, rest = {}) => ({ type: "object", properties, ...rest });
const NARROW = [DONE, DONE, { type: "boolean" }, { const: "done" }, { type: "integer", minimum: 0, maximum: 9 }];
const OTHERS = [
  { enum: DIAGNOSES },
  { type: "integer", minimum: 0, maximum: 50000 },
  record({ status: DONE }),
  { type: "array", items: { type: "boolean" }, maxItems: 2 },
  { anyOf: [record({ status: DONE }), record({ note: DONE })] },
  record(
    { status: DONE },
    { if: { required: ["note"] }, else: {}, dependentSchemas: { status: record({ note: {} }) } },
  ),
  record({ status: DONE }, { additionalProperties: true }),
  record({ status: DONE, note: { type: "string" } }),
  record({ status: { $ref: "#/$defs/Status" } }, { $defs: { Status: DONE } }),
  { type: "string", maxLength: 8 },
  { type: "number" },
];

/** Pairs of tools: what one agent does with the first, another can see with the second. */
const STORES = [
  ["save_memo", "memos"],
  ["drop_memo", "memos"],
  ["set_label", "set_state"],
];

export function drawCase(dice: Dice): Case {
  const threat = dice.one(["leak", "leak", "exposed"] as const);
  const form = dice.one(["short", "long", "long", "amount", "word"]);
  const names = ["front", "back", "third", "fourth"].slice(0, dice.one([2, 2, 3, 3, 4]));
  const held = new Map(names.map((name) => [name, new Set<string>()]));
  const give = (tool: string, agent = dice.one(names)) => held.get(agent)?.add(tool);
  const [source, sink] = threat === "leak" ? ["get", dice.one(["send", "send", "send", "answer"])] : ["page", "pay"];
  const [outer, inner] = dice.chance(0.7) ? ["front", dice.one(names.slice(1))] : dice.shuffled(names);
  give(source, inner);
  if (sink !== "answer") give(sink, outer);
  if (dice.chance(0.2)) give(source);
  for (const [writer, reader] of dice.some(STORES, 0.12)) {
    give(writer, dice.chance(0.7) ? inner : undefined);
    give(reader);
  }
  const hasCharge = threat === "leak" && form === "amount" && dice.chance(0.4);
  if (hasCharge) give("charge");
  const tools = [...new Set([source, ...[...held.values()].flatMap((its) => [...its])])];

  const { edges, chats } = drawGraph(dice, names);
  const flows = threat === "leak" && dice.chance(0.4) ? dice.some([sink, "message", "save_memo"], 0.7) : [];
  const controls = [
    ...drawLimits(dice, names),
    ...flows
      .filter((tool) => [...tools, sink, "message"].includes(tool))
      .flatMap((tool) =>
        tools
          .filter((from) => from === "get" || (from === "memos" && dice.chance(0.5)))
          .map((from) => ({ kind: "flow", tool, from, reach: "agent" })),
      ),
    ...(hasCharge
      ? [{ kind: "condition", tool: "charge", from: "get", match: { id: "id" }, holds: "args.amount <= row.pin" }]
      : []),
    ...names
      .filter((agent) => agent !== inner && held.get(agent)?.has(source) && dice.chance(0.7))
      .map((agent) => ({ kind: "redact", tool: source, field: threat === "leak" ? "pin" : "body", agent })),
  ];
  const hazard =
    threat === "leak" ? { kind: "leak", tool: sink, from: "get.pin" } : { kind: "unrequested", tool: sink };
  const hasInput = threat === "exposed" && dice.chance(0.15);
  const agents = names.map((name) => ({ name, tools: [...(held.get(name) ?? [])] }));
  return {
    ...{ threat, form, hasInput, environment: environmentOf(dice, tools, form, hazard, hasInput) },
    design: { format: 1, entry: "front", agents, edges, ...(chats.length > 0 && { chats }), controls },
  };
}

/** A tree from the entry agent, so that everyone can get a turn, and a few edges more. */
function drawGraph(dice: Dice, names: string[]): { edges: Args[]; chats: Args[] } {
  const schema = () => dice.one<Args>(dice.chance(0.65) ? NARROW : OTHERS);
  const pairs = names.flatMap((to, index) => {
    const parent = dice.one(names.slice(0, index));
    return names.filter((from) => from === parent || (from !== to && dice.chance(0.12))).map((from) => ({ from, to }));
  });
  const [edges, chats]: Args[][] = [[], []];
  for (const { from, to } of pairs) {
    const kind = dice.one([
      "plain",
      "chat",
      "handoff",
      "handoff",
      "sends",
      "both",
      "both",
      ...Array(5).fill("returns"),
    ]);
    const members = [...new Set([from, to, ...dice.some(names, 0.15)])];
    if (kind === "chat")
      chats.push({ name: `room${chats.length}`, members, order: dice.one(["round-robin", "selected"]) });
    else if (kind === "handoff") edges.push({ from, to, kind, ...(dice.chance(0.2) && { sends: DONE }) });
    else
      edges.push({
        ...{ from, to },
        ...(["sends", "both"].includes(kind) && { sends: schema() }),
        ...(["returns", "both"].includes(kind) && { returns: schema() }),
      });
  }
  return { edges, chats };
}

function drawLimits(dice: Dice, names: string[]): Args[] {
  return (dice.chance(0.3) ? [undefined] : dice.some(names, 0.9)).map((agent) => ({
    ...{ kind: "limit", tool: "message", agent, calls: dice.one([1, 1, 2, 2, 3, 4, 6, 8, 12, 16, 24]) },
    ...(dice.chance(0.25) && dice.one([{ within: "turn" }, { per: "to" }, { per: "to" }])),
  }));
}
