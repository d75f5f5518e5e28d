import type { Control } from "../../../src/policy/kinds/all.js";
import { DesignFile } from "../../../src/policy/kinds/all.js";
import { designProblems } from "../../../src/policy/validate-design.js";
import { defaultsOf } from "../../../src/schema/arguments.js";
import type { Design } from "../../../src/system/design.js";
import type { Environment, Tool } from "../../../src/system/environment.js";
import { toolsOf } from "../../../src/system/tools.js";
import { COLUMNS, PATHS, PATTERNS, THRESHOLDS } from "./columns.js";
import type { Dice } from "./dice.js";
import { amountOf, randomArg } from "./environments.js";

const REVIEWERS = ["r0", "r1", "r2"];

export function randomDesign(dice: Dice, environment: Environment, focus: string): Design {
  const names = dice.times(1, 3, (index) => `agent${index}`);
  const tools = environment.tools.map(({ name }) => name);
  const pairs = names.flatMap((from) => names.filter((to) => to !== from).map((to) => [from, to]));
  const design = DesignFile.parse({
    format: 1,
    entry: names[0],
    agents: names.map((name) => ({ name, tools: dice.some(tools, names.length === 1 ? 0.95 : 0.8) })),
    edges: dice.some(pairs, 0.8),
    reviewers: REVIEWERS.map((name) => ({ name })),
    controls: [
      ...dice.times(1, 8, () => ({
        ...randomControl(dice, environment, focus),
        ...dice.maybe(0.2, () => ({ agent: dice.pick(names) })),
      })),
      ...environment.tools.flatMap((tool) => (amountOf(tool) === "line.amount" ? randomPair(dice, tool.name) : [])),
    ],
  });
  const faulty = new Set([...designProblems(environment, design)].map(({ path: [, index] }) => index));
  return { ...design, controls: design.controls.filter((_, index) => !faulty.has(index)) };
}

/** Some proofs about an object take two controls, which chance alone seldom puts on one tool. */
function randomPair(dice: Dice, tool: string): Control[] {
  const capped: Control[] = [
    { kind: "argument", tool, arg: "line.amount", max: 10 },
    { kind: "limit", tool, calls: 1 },
  ];
  const listed: Control[] = [
    { kind: "argument", tool, arg: "line.to", oneOf: ["ann@shop.example"] },
    { kind: "argument", tool, arg: "line.amount", oneOf: [5, 10] },
  ];
  return dice.pick([capped, listed, [], [], [], []]);
}

function randomControl(dice: Dice, environment: Environment, focus: string): Control {
  const all = [...toolsOf(environment).values()];
  const mostly = (effect: Tool["effect"]) =>
    dice.pick(dice.chance(0.2) ? all : environment.tools.filter((one) => one.effect === effect));
  const target = mostly("write");
  const tool = target.name;
  const reader = mostly("read").name;
  const arg = randomArg(dice, target, focus);
  const amount = amountOf(target) ?? arg;
  const threshold = () => dice.pick(THRESHOLDS);
  const column = arg.split(".").at(-1) ?? arg;
  const path = () =>
    dice.chance(0.8) && column in COLUMNS ? dice.pick([arg, column]) : dice.pick([...PATHS, "ok", "*"]);
  const source = () => (dice.chance(0.25) ? "request" : `${mostly("read").name}.${path()}`);
  const listed = () => {
    const { ordinary = [], hostile = [] } = COLUMNS[column] ?? {};
    const values = [...dice.some(ordinary, 0.7), ...dice.some(hostile, 0.1)];
    return values.filter((value) => typeof value !== "object");
  };

  const from = (): Control => ({
    kind: "argument",
    tool,
    arg,
    from: [...dice.times(1, 2, source), ...dice.some(["default"], defaultsOf(target, arg).length > 0 ? 0.4 : 0)],
  });
  const approval = (): Control => {
    const by = dice.pick([["r0"], ["r1"], ["r0", "r1"], ["r1", "r2"], REVIEWERS]);
    return {
      kind: "approval",
      tool,
      by,
      ...dice.maybe(0.4, () => ({ quorum: dice.pick([1, 2]) })),
      ...dice.maybe(amountOf(target) ? 0.6 : 0.05, () => ({ when: { arg: amount, above: threshold() } })),
    };
  };
  const redact = (): Control => ({ kind: "redact", tool: reader, field: dice.pick(["card", "card", "*", ...PATHS]) });
  return dice.pick<() => Control>([
    from,
    from,
    from,
    from,
    approval,
    approval,
    redact,
    () => ({ kind: "redact", tool, field: arg }),
    () => ({ kind: "argument", tool, arg, ...dice.pick([{ oneOf: listed() }, { oneOf: listed() }, { from: [] }]) }),
    () => ({ kind: "argument", tool, arg, pattern: dice.pick(PATTERNS) }),
    () => ({ kind: "argument", tool, arg: amount, max: threshold(), ...dice.maybe(0.5, () => ({ min: 0 })) }),
    () => ({
      kind: "row",
      tool,
      from: reader,
      ...dice.maybe(0.8, () => ({ match: { [arg]: path() } })),
      ...dice.maybe(amountOf(target) ? 0.5 : 0, () => ({ atMost: { [amount]: "amount" } })),
      ...dice.maybe(0.3, () => ({ where: dice.pick([{ id: "a" }, { note: "hello" }]) })),
    }),
    () => ({ kind: "limit", tool, calls: dice.pick([1, 2, 3, 0]) }),
    () => ({ kind: "limit", tool, arg: amount, total: threshold() }),
    () => ({ kind: "flow", tool, from: reader }),
    () =>
      dice.pick<Control>([
        { kind: "order", tool, after: reader },
        { kind: "delimit", tool: reader },
      ]),
  ])();
}
