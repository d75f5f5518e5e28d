import { defaultsOf } from "../schema/arguments.js";
import { unreachable } from "../support/errors.js";
import type { Control, Design } from "../system/design.js";
import type { Environment, Tool } from "../system/environment.js";
import { DEFAULT, REQUEST } from "../system/fields.js";
import { mustBeWithinLimit } from "../system/files/limits.js";
import { mustBeAmong, mustBeDistinct, type Path, type Problem } from "../system/files/problems.js";
import { isBuiltIn, toolsOf } from "../system/tools.js";
import {
  mustBeAmount,
  mustBeArgument,
  mustBeField,
  mustBeOrdered,
  mustBePattern,
  mustBeSource,
  mustBeTool,
} from "../system/validate/names.js";

/** What is wrong with a design beyond its shape. A designer's proposals pass the same checks as a user's file. */
export function* designProblems(environment: Environment, design: Design): Generator<Problem> {
  const tooLarge = [
    ...mustBeWithinLimit(["agents"], "agents", design.agents.length + design.reviewers.length),
    ...mustBeWithinLimit(["edges"], "edges", design.edges.length),
    ...mustBeWithinLimit(["controls"], "controls", design.controls.length),
  ];
  if (tooLarge.length > 0) return yield* tooLarge;
  const agents = design.agents.map(({ name }) => name);
  yield* mustBeDistinct("name", [
    ...design.agents.map(({ name }, index): [Path, string] => [["agents", index, "name"], name]),
    ...design.reviewers.map(({ name }, index): [Path, string] => [["reviewers", index, "name"], name]),
  ]);
  yield* mustBeAmong(["entry"], "agent", design.entry, agents);
  for (const [index, agent] of design.agents.entries()) {
    for (const [position, tool] of agent.tools.entries()) {
      const path = ["agents", index, "tools", position];
      const hint = "Remove it: edges give `message`, and the entry agent has `answer`.";
      if (isBuiltIn(tool)) yield { path, cause: `${tool} is built in.`, hint };
      else yield* mustBeTool(path, environment, tool);
    }
  }
  for (const [index, [from, to]] of design.edges.entries()) {
    yield* mustBeAmong(["edges", index, 0], "agent", from, agents);
    yield* mustBeAmong(["edges", index, 1], "agent", to, agents);
    if (from === to) yield { path: ["edges", index], cause: `${from} has an edge to itself.`, hint: "Remove it." };
  }
  yield* mustBeDistinct(
    "control id",
    design.controls.map(({ id }, index) => [["controls", index, "id"], id]),
  );
  const approved = new Set<string>();
  for (const [index, control] of design.controls.entries()) {
    const at = ["controls", index];
    const tool = toolsOf(environment).get(control.tool);
    if (control.agent !== undefined) yield* mustBeAmong([...at, "agent"], "agent", control.agent, agents);
    if (tool) yield* controlProblems(at, control, tool, environment, design);
    else yield* mustBeTool([...at, "tool"], environment, control.tool);
    if (control.kind !== "approval") continue;
    if (approved.has(control.tool)) {
      yield { path: at, cause: `${control.tool} has two approvals.`, hint: "Keep one, with every reviewer in `by`." };
    }
    approved.add(control.tool);
  }
}

function* controlProblems(
  at: Path,
  control: Control,
  tool: Tool,
  environment: Environment,
  design: Design,
): Generator<Problem> {
  const idle = (hint: string): Problem => ({ path: at, cause: `This ${control.kind} control is incomplete.`, hint });
  switch (control.kind) {
    case "argument": {
      const { oneOf, min, max, pattern, from } = control;
      yield* (min === undefined && max === undefined ? mustBeArgument : mustBeAmount)(
        [...at, "arg"],
        tool,
        control.arg,
      );
      if ([oneOf, min, max, pattern, from].every((condition) => condition === undefined)) {
        yield idle("Add oneOf, min, max, pattern or from.");
      }
      yield* mustBeOrdered(at, control);
      if (pattern !== undefined) yield* mustBePattern([...at, "pattern"], pattern);
      for (const [index, source] of (from ?? []).entries()) {
        const isDefault = source === DEFAULT && defaultsOf(tool, control.arg).length > 0;
        if (source !== REQUEST && !isDefault) yield* mustBeSource([...at, "from", index], environment, source);
      }
      return;
    }
    case "row": {
      const source = toolsOf(environment).get(control.from);
      if (!source) return yield* mustBeTool([...at, "from"], environment, control.from);
      if (Object.keys({ ...control.match, ...control.atMost, ...control.where }).length === 0) {
        yield idle("Add match, atMost or where; or use an order control.");
      }
      for (const key of ["match", "atMost"] as const) {
        for (const [arg, field] of Object.entries(control[key] ?? {})) {
          yield* (key === "match" ? mustBeArgument : mustBeAmount)([...at, key, arg], tool, arg);
          yield* mustBeField([...at, key, arg], environment, source, field);
        }
      }
      for (const field of Object.keys(control.where ?? {})) {
        yield* mustBeField([...at, "where", field], environment, source, field);
      }
      return;
    }
    case "limit":
      if (
        (control.arg === undefined) !== (control.total === undefined) ||
        (control.calls ?? control.total) === undefined
      ) {
        yield idle("Give calls, or both arg and total.");
      } else if (control.arg !== undefined) yield* mustBeAmount([...at, "arg"], tool, control.arg);
      return;
    case "order":
      return yield* mustBeTool([...at, "after"], environment, control.after);
    case "flow":
      return yield* mustBeTool([...at, "from"], environment, control.from);
    case "redact":
      if (isBuiltIn(tool.name)) {
        yield {
          path: at,
          cause: `${tool.name} has no fields to hide.`,
          hint: "Redact the tool that returns the data.",
        };
      }
      return yield* mustBeField([...at, "field"], environment, tool, control.field);
    case "approval": {
      const reviewers = design.reviewers.map(({ name }) => name);
      for (const [index, name] of control.by.entries())
        yield* mustBeAmong([...at, "by", index], "reviewer", name, reviewers);
      yield* mustBeDistinct(
        "reviewer",
        control.by.map((name, index) => [[...at, "by", index], name]),
      );
      if ((control.quorum ?? 0) > control.by.length) {
        const cause = `A quorum of ${control.quorum} cannot be met by ${control.by.length}.`;
        yield { path: [...at, "quorum"], cause, hint: "Lower it, or add reviewers to `by`." };
      }
      if (control.when) yield* mustBeAmount([...at, "when", "arg"], tool, control.when.arg);
      return;
    }
    case "delimit":
      return;
    default:
      return unreachable(control);
  }
}
